import { Hono } from "hono";
import { describeScenarios } from "../../../catalog/index.ts";
import { limits } from "../../../core/limits.ts";
import { Problem } from "../../../core/problem.ts";
import { version } from "../../../package.json";
import type { Credential } from "../../account/credentials.ts";
import { badToken, signedOut } from "../../account/refusals.ts";
import type { Env } from "../../env.ts";
import { tooLarge } from "../../request-body.ts";
import { cookieCredential, giveCookie, takeCookie } from "../cookie.ts";
import { bearerCredential, type Edge, type EdgeContext, forward, readBody } from "../edge.ts";
import { requireSameOrigin } from "../origins.ts";
import { appOf, providers } from "../providers/index.ts";
import { DOCUMENTS } from "./documents.ts";
import { feedbackSettings } from "./feedback.ts";
import { accountRoutes } from "./index.ts";
import { NEW_COOKIE } from "./me.ts";
import type { Health } from "./schemas.ts";

/** The Worker's side of the API: public routes, and the check on the way to an account's. */
export const api = new Hono<Edge>();

api.get("/api/health", ({ env }) => Response.json(health(env)));

// The whole catalog is one of the documents, and a hundred times the size.
api.get("/api/scenarios", ({ req }, next) => {
  const id = req.query("id");
  return id ? Response.json({ scenarios: describeScenarios(id) }) : next();
});

for (const { path, file } of DOCUMENTS) {
  api.get(path, async ({ req, env }) => {
    const { body, status } = await env.ASSETS.fetch(new URL(`/${file}`, req.url));
    return new Response(body, { status, headers: { "content-type": "application/json" } });
  });
}

for (const { method, path, access, maxBodyBytes = limits.apiBodyBytes } of accountRoutes) {
  api.on(method, path, async (c) => {
    const body = await readBody(c.req.raw, maxBodyBytes);
    const credential = authenticate(c);
    if (access === "cookie" && credential.kind !== "cookie") {
      throw new Problem(
        403,
        "cookie_only",
        "No token can do this. Sign in to the console and do it there.",
      );
    }
    if (body === undefined) throw tooLarge(maxBodyBytes);
    c.res = await forward(c.req.raw, c.env, { to: "api", credential, url: c.req.url }, body);
    if (method === "DELETE" && path === "/api/me" && c.res.ok) takeCookie(c);
    const cookie = c.res.headers.get(NEW_COOKIE);
    if (cookie) {
      c.res.headers.delete(NEW_COOKIE);
      giveCookie(c, cookie);
    }
    return c.res;
  });
}

function authenticate(c: EdgeContext): Credential {
  if (c.req.header("authorization") === undefined) {
    const credential = cookieCredential(c);
    if (!credential) throw signedOut();
    if (c.req.method !== "GET" || c.req.header("upgrade")) requireSameOrigin(c.req.raw, c.env);
    return credential;
  }
  const credential = bearerCredential(c.req.raw, c.env, ["api", "token"]);
  if (!credential) throw badToken();
  if (credential.kind !== "token") return credential;
  throw new Problem(
    401,
    "bad_token",
    "That is the MCP token, which opens /mcp only. Send the API token.",
  );
}

function health(env: Env): Health {
  const apps = providers.filter((provider) => appOf(provider, env)).map(({ name }) => name);
  return {
    ok: true,
    version,
    signIn: env.OWNER_TOKEN ? [...apps, "token"] : apps,
    feedback: feedbackSettings(env) !== undefined,
  };
}
