import { Hono } from "hono";
import { html } from "hono/html";
import { type Credential, unseal } from "../account/credentials.ts";
import { badKey, badToken } from "../account/refusals.ts";
import { tooLarge } from "../json.ts";
import { limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import { Sealer } from "../seal.ts";
import {
  bearerCredential,
  clientAddress,
  type Edge,
  type EdgeContext,
  forward,
  readBody,
} from "./edge.ts";
import { foreignOrigin, ownOrigin } from "./origins.ts";
import { page } from "./page.ts";
import { isNavigation, sandbox } from "./sandbox.ts";

/** `/mcp`, `/mcp/<key>`, and under each `/moved`, where a script's redirects lead. */
const MCP_PATH = /^\/mcp(?:\/(?!moved\/?$)([^/]+))?(\/moved)?\/?$/;

export const mcp = new Hono<Edge>().all("/mcp/*", sandbox, async (c) => {
  const request = c.req.raw;
  if (isNavigation(request)) {
    return page(
      "This is an MCP endpoint",
      html`<p>Give this URL to an MCP client. To choose how it fails, open the <a href="/">console</a>.</p>`,
    );
  }
  const url = new URL(request.url);
  const path = MCP_PATH.exec(url.pathname);
  if (!path) throw badKey();
  const [, key, moved] = path;

  const body = await readBody(request, limits.mcpBodyBytes);
  const foreign = foreignOrigin(c.req.header("origin"), url, c.env);
  const credential =
    key === undefined ? bearerCredential(c, ["token", "api"]) : keyCredential(c, key);
  if (!credential) throw foreign ?? (key === undefined ? noToken(request) : badKey());

  const problem =
    foreign ??
    (await overAddressLimit(c)) ??
    (body === undefined ? tooLarge(limits.mcpBodyBytes) : undefined);
  return forward(
    c,
    {
      to: "mcp",
      credential,
      url: `${ownOrigin(url, c.env)}/mcp${key === undefined ? "" : `/${key}`}`,
      moved: moved !== undefined,
      ...(problem && {
        refusal: {
          status: problem.status,
          code: problem.code,
          message: problem.message,
          ...problem.details,
        },
      }),
    },
    body ?? null,
  );
});

const keyCredential = ({ env }: EdgeContext, key: string): Credential | undefined =>
  unseal(Sealer.of(env.SECRET), key, ["run", "link"]);

const noToken = ({ headers }: Request) =>
  badToken(headers.has("authorization") ? undefined : "The request has no token");

async function overAddressLimit(c: EdgeContext): Promise<Problem | undefined> {
  const outcome = await c.env.MCP_LIMITER?.limit({ key: clientAddress(c) });
  if (!outcome || outcome.success) return undefined;
  const message =
    "This address has passed the limit of requests a minute, 120 unless the deployment changed it. Slow down, or run Misfire locally, where there is none.";
  return new Problem(429, "rate_limited", message, {
    retryAfterSeconds: 60 - new Date().getUTCSeconds(),
  });
}
