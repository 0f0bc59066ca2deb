import { getPath } from "hono/utils/url";
import type { Env } from "../env.ts";
import { foreignOrigin } from "./origins.ts";

const EXPOSED =
  "mcp-session-id, mcp-protocol-version, www-authenticate, retry-after, location, misfire-refused";

/** For routes whose responses users script: they can do nothing in a browser, and browser clients can read them. */
export async function sandboxed(
  request: Request,
  env: Env,
  url: URL,
  respond: () => Promise<Response>,
): Promise<Response> {
  const origin = request.headers.get("origin");
  const welcome = origin !== null && !foreignOrigin(origin, url, env);
  const response = welcome && request.method === "OPTIONS" ? preflight(request) : await respond();
  const { headers } = response;
  // The one exception is our own consent page, whose form a sandbox would block.
  if (!headers.has("content-security-policy") || !getPath(request).endsWith("/authorize")) {
    headers.set("content-security-policy", "sandbox; default-src 'none'");
  }
  if (!welcome) return response;
  headers.set("access-control-allow-origin", origin);
  headers.set("access-control-expose-headers", EXPOSED);
  headers.set("vary", "origin");
  return response;
}

const preflight = ({ headers }: Request) =>
  new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": headers.get("access-control-request-headers") ?? "",
      "access-control-max-age": "600",
    },
  });

/** A person has opened the URL in a browser, or a page has framed it. */
export function isNavigation({ method, headers }: Request): boolean {
  const mode = headers.get("sec-fetch-mode");
  return (
    mode === "navigate" || (method === "GET" && /^text\/html\b/.test(headers.get("accept") ?? ""))
  );
}
