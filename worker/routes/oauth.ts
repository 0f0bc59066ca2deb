import { Hono } from "hono";
import { createMiddleware } from "hono/factory";
import { html } from "hono/html";
import type { OAuthEndpoint } from "../../core/oauth-endpoints.ts";
import { unseal } from "../account/credentials.ts";
import { noOAuth } from "../account/refusals.ts";
import { page } from "../page.ts";
import { Sealer } from "../seal.ts";
import type { Edge } from "./edge.ts";
import { isNavigation, sandboxed } from "./sandbox.ts";
import { toRun } from "./to-run.ts";

const PATHS: Record<string, OAuthEndpoint> = {
  "/.well-known/oauth-protected-resource/mcp/:key": "oauth/resource_metadata",
  "/.well-known/oauth-protected-resource/mcp/:key/": "oauth/resource_metadata",
  "/.well-known/oauth-authorization-server/oauth/:key": "oauth/server_metadata",
  "/.well-known/openid-configuration/oauth/:key": "oauth/openid_metadata",
  "/oauth/:key/.well-known/openid-configuration": "oauth/openid_appended_metadata",
  "/oauth/:key/register": "oauth/register",
  "/oauth/:key/authorize": "oauth/authorize",
  "/oauth/:key/token": "oauth/token",
};

const sandbox = createMiddleware<Edge>((c, next) =>
  sandboxed(c.req.raw, c.env, new URL(c.req.url), () => next().then(() => c.res)),
);

/** The authorization server of each run. It has nothing to do with signing in to the console. */
export const oauth = new Hono<Edge>().use("/.well-known/*", sandbox).use("/oauth/*", sandbox);

for (const [path, endpoint] of Object.entries(PATHS)) {
  oauth.all(path, async (c) => {
    const navigating = isNavigation(c.req.raw);
    if (navigating && endpoint !== "oauth/authorize") {
      return page(
        "This is an OAuth endpoint",
        html`<p>It is for MCP clients, not for a browser.</p>`,
      );
    }
    const kinds =
      endpoint === "oauth/resource_metadata" ? (["run", "link"] as const) : (["issuer"] as const);
    const credential = unseal(Sealer.of(c.env.SECRET), c.req.param("key") ?? "", kinds);
    const url = new URL(c.req.url);
    const response = await toRun(c.req.raw, c.env, url, credential ?? noOAuth(), {
      oauth: { endpoint, query: url.search },
    });

    // Only our own pages have a policy, since no script can set one.
    const fixed =
      response.headers.has("content-security-policy") || response.headers.has("location");
    if (!navigating || fixed) return response;
    await response.body?.cancel();
    const reason = response.headers.get("misfire-refused") ?? "scripted fault";
    const status = Math.max(response.status, 400);
    return page(
      "Authorization failed",
      html`<p>The server answered ${response.status} (${reason}). Go back to your MCP client.</p>`,
      status,
    );
  });
}
