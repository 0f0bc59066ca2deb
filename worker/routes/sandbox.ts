import { createMiddleware } from "hono/factory";
import type { Edge } from "./edge.ts";
import { foreignOrigin } from "./origins.ts";

const EXPOSED =
  "mcp-session-id, mcp-protocol-version, www-authenticate, retry-after, location, misfire-refused";

/** For routes whose responses users script: they can do nothing in a browser, and browser clients can read them. */
export const sandbox = createMiddleware<Edge>(async (c, next) => {
  const origin = c.req.header("origin");
  const welcome = origin !== undefined && !foreignOrigin(origin, new URL(c.req.url), c.env);
  if (welcome && c.req.method === "OPTIONS") {
    c.res = new Response(null, {
      status: 204,
      headers: {
        "access-control-allow-methods": "GET, POST, DELETE",
        "access-control-allow-headers": c.req.header("access-control-request-headers") ?? "",
        "access-control-max-age": "600",
      },
    });
  } else {
    await next();
  }
  const { headers } = c.res;
  // The one exception is our own consent page, whose form a sandbox would block.
  if (!c.req.path.endsWith("/authorize") || !headers.has("content-security-policy")) {
    headers.set("content-security-policy", "sandbox; default-src 'none'");
  }
  if (!welcome) return;
  headers.set("access-control-allow-origin", origin);
  headers.set("access-control-expose-headers", EXPOSED);
  headers.set("vary", "origin");
});

/** A person has opened the URL in a browser, or a page has framed it. */
export function isNavigation({ method, headers }: Request): boolean {
  const mode = headers.get("sec-fetch-mode");
  return (
    mode === "navigate" || (method === "GET" && /^text\/html\b/.test(headers.get("accept") ?? ""))
  );
}
