/** All that the Worker answers, with the paths that OAuth clients probe, which must not get HTML. */
const WORKER_PATH =
  /^\/(api|auth|mcp|oauth|\.well-known|register|authorize|token|elicitation)(\/|$)/;

/** What the Worker sends with the console's page. */
const PAGE_HEADERS = {
  "content-security-policy":
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

/** The request goes on with its own URL, so cookies and the Origin checks stay on this origin. */
export const onRequest: PagesFunction<{ WORKER: Fetcher }> = async ({ request, env, next }) => {
  if (WORKER_PATH.test(new URL(request.url).pathname)) return env.WORKER.fetch(request);
  const asset = await next();
  const page = new Response(asset.body, asset);
  for (const [name, value] of Object.entries(PAGE_HEADERS)) page.headers.set(name, value);
  return page;
};
