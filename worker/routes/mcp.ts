import { Hono } from "hono";
import { html } from "hono/html";
import { unseal } from "../account/credentials.ts";
import { badKey, badToken } from "../account/refusals.ts";
import { page } from "../page.ts";
import { Sealer } from "../seal.ts";
import { bearerCredential, type Edge, type EdgeContext } from "./edge.ts";
import { isNavigation, sandbox } from "./sandbox.ts";
import { toRun } from "./to-run.ts";

/** `/mcp`, `/mcp/<key>`, and under each `/moved`, where a script's redirects lead. */
const MCP_PATH = /^\/mcp(?:\/(?!moved\/?$)([^/]+))?(\/moved)?\/?$/;

export const mcp = new Hono<Edge>().all("/mcp/*", sandbox, (c) => {
  if (isNavigation(c.req.raw)) {
    return page(
      "This is an MCP endpoint",
      html`<p>Give this URL to an MCP client. To choose how it fails, open the <a href="/">console</a>.</p>`,
    );
  }
  const path = MCP_PATH.exec(c.req.path);
  const credential = path ? authenticate(c, path[1]) : badKey();
  return toRun(c, credential, { moved: path?.[2] !== undefined });
});

function authenticate(c: EdgeContext, key: string | undefined) {
  if (key !== undefined) return unseal(Sealer.of(c.env.SECRET), key, ["run", "link"]) ?? badKey();
  const cause = c.req.header("authorization") ? undefined : "The request has no token";
  return bearerCredential(c, ["token", "api"]) ?? badToken(cause);
}
