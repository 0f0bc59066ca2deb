import { Hono } from "hono";
import { getPath } from "hono/utils/url";
import { asProblem, Problem } from "../../core/problem.ts";
import { show } from "../../core/validate.ts";
import type { Env } from "../env.ts";
import { api } from "./api/gate.ts";
import { auth } from "./auth.ts";
import type { Edge, EdgeEnv } from "./edge.ts";
import { elicitation } from "./elicitation.ts";
import { serveMcp } from "./mcp.ts";
import { oauth } from "./oauth.ts";
import { foreignHost } from "./origins.ts";

const MIN_SECRET = 32;
const MIN_OWNER_TOKEN = 16;

const CONSOLE_POLICY =
  "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

/** Paths that clients probe. They must never get the console's HTML. */
const NOT_CONSOLE = /^\/(api|auth|oauth|\.well-known|register|authorize|token)(\/|$)/;

const MCP = /^\/mcp(\/|$)/;

/** Every request comes in here, and every response leaves. */
export async function serve(request: Request, env: EdgeEnv, context: ExecutionContext) {
  const url = new URL(request.url);
  const path = getPath(request);
  const isMcp = MCP.test(path);
  const problem = misconfigured(env) ?? foreignHost(url, env);
  if (problem) return secured(isMcp ? problem.toRefusal() : problem.toResponse());
  // The MCP endpoint needs no routing, and each call is some 2% cheaper without it.
  const response = isMcp ? serveMcp(request, env, url, path) : app.fetch(request, env, context);
  return secured(await response);
}

const app = new Hono<Edge>()
  .route("/", oauth)
  .route("/", api)
  .route("/", auth)
  .route("/", elicitation)
  .all("*", async ({ req, env }) => {
    if (NOT_CONSOLE.test(req.path) || (req.method !== "GET" && req.method !== "HEAD")) {
      const message = `Nothing answers ${req.method} ${show(req.path)}. The MCP endpoint is /mcp, and /api/openapi.json lists the API.`;
      throw new Problem(404, "not_found", message);
    }
    const asset = await env.ASSETS.fetch(req.raw);
    return new Response(asset.body, asset);
  })
  .onError((error) => asProblem(error).toResponse());

function secured(response: Response): Response {
  if (response.status === 101) return response;
  const { headers } = response;
  headers.set("x-content-type-options", "nosniff");
  headers.set("referrer-policy", "no-referrer");
  headers.set("x-frame-options", "DENY");
  if (!headers.has("content-security-policy"))
    headers.set("content-security-policy", CONSOLE_POLICY);
  if (!headers.has("cache-control")) headers.set("cache-control", "no-store, no-transform");
  return response;
}

function misconfigured({ SECRET = "", OWNER_TOKEN }: Env): Problem | undefined {
  const tooShort = (name: string, length: number) =>
    new Problem(
      503,
      "not_configured",
      `${name} must be at least ${length} characters long. Make one with "openssl rand -hex 32", and set it with "npx wrangler secret put ${name}".`,
    );
  if (SECRET.length < MIN_SECRET) return tooShort("SECRET", MIN_SECRET);
  if (OWNER_TOKEN && OWNER_TOKEN.trim().length < MIN_OWNER_TOKEN)
    return tooShort("OWNER_TOKEN", MIN_OWNER_TOKEN);
  return undefined;
}
