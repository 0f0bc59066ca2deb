import { html } from "hono/html";
import { asProblem } from "../../core/problem.ts";
import { PROCESS_EVENTS } from "../../core/stdio-orders.ts";
import { unseal } from "../account/credentials.ts";
import { badKey, badToken } from "../account/refusals.ts";
import type { Env } from "../env.ts";
import { page } from "../page.ts";
import { Sealer } from "../seal.ts";
import { bearerCredential, type EdgeEnv } from "./edge.ts";
import { isNavigation, sandboxed } from "./sandbox.ts";
import { toRun } from "./to-run.ts";

/**
 * `/mcp` and `/mcp/<key>`. Under each, a script's redirects lead to `/moved`, and the client of a
 * channel posts to `/messages`.
 */
const MCP_PATH = /^\/mcp(?:\/(?!(?:moved|messages)\/?$)([^/]+))?(?:\/(moved|messages))?\/?$/;

const SCHEMA_PATH = /^\/mcp\/([^/]+)\/schema\.json$/;

/** `path` is that of `url`, with needless escapes undone. */
export const serveMcp = (request: Request, env: EdgeEnv, url: URL, path: string) =>
  sandboxed(request, env, url, () =>
    answer(request, env, url, path).catch((error) => asProblem(error).toRefusal()),
  );

async function answer(request: Request, env: EdgeEnv, url: URL, path: string): Promise<Response> {
  if (isNavigation(request)) {
    return page(
      "This is an MCP endpoint",
      html`<p>Give this URL to an MCP client. To choose how it fails, open the <a href="/">console</a>.</p>`,
    );
  }
  const issuerKey = SCHEMA_PATH.exec(path)?.[1];
  if (issuerKey) {
    const credential = unseal(Sealer.of(env.SECRET), issuerKey, ["issuer"]) ?? badKey();
    return toRun(request, env, url, credential, { schema: true });
  }
  const match = MCP_PATH.exec(path);
  const credential = match ? authenticate(request, env, match[1]) : badKey();
  return toRun(request, env, url, credential, {
    moved: match?.[2] === "moved",
    ...(match?.[2] === "messages" && { channel: addressIn(url) }),
    ...(/[?&]access_token=/.test(url.search) && { tokenInQuery: true }),
    ...(path.endsWith("/") && { addedSlash: true }),
  });
}

const addressIn = ({ searchParams }: URL) => ({
  key: searchParams.get("sessionId")?.slice(0, 64) ?? "",
  event: PROCESS_EVENTS.find((event) => event === searchParams.get("event")),
});

function authenticate(request: Request, env: Env, key: string | undefined) {
  if (key !== undefined) return unseal(Sealer.of(env.SECRET), key, ["run", "link"]) ?? badKey();
  const cause = request.headers.get("authorization") ? undefined : "The request has no token";
  return bearerCredential(request, env, ["token", "api"]) ?? badToken(cause);
}
