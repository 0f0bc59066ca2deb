import type { Credential } from "../account/credentials.ts";
import type { RunEnvelope } from "../account/envelope.ts";
import { tooLarge } from "../json.ts";
import { limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import { boundedBody, clientAddress, type EdgeContext, forward, readBody } from "./edge.ts";
import { foreignOrigin, ownOrigin } from "./origins.ts";

/**
 * Checks a request's origin, rate and size, and hands it to its run. A refusal goes there too,
 * to be recorded, unless there is a Problem in place of the credential.
 */
export async function toRun(
  c: EdgeContext,
  credential: Credential | Problem,
  details: Pick<RunEnvelope, "moved" | "oauth">,
): Promise<Response> {
  const url = new URL(c.req.url);
  const foreign = foreignOrigin(c.req.header("origin"), url, c.env);
  if (credential instanceof Problem) {
    // A client that is still sending may miss a refusal.
    await readBody(c.req.raw, limits.mcpBodyBytes);
    throw foreign ?? credential;
  }

  const body = await boundedBody(c.req.raw, limits.mcpBodyBytes);
  const problem =
    foreign ??
    (await overAddressLimit(c)) ??
    (body === undefined ? tooLarge(limits.mcpBodyBytes) : undefined);
  const refusal = problem && {
    status: problem.status,
    code: problem.code,
    message: problem.message,
    ...problem.details,
  };
  return forward(
    c,
    { to: "run", credential, origin: ownOrigin(url, c.env), refusal, ...details },
    body ?? null,
  );
}

async function overAddressLimit(c: EdgeContext): Promise<Problem | undefined> {
  const outcome = await c.env.MCP_LIMITER?.limit({ key: clientAddress(c) });
  if (!outcome || outcome.success) return undefined;
  const message =
    "This address has passed the limit of requests a minute, 120 unless the deployment changed it. Slow down, or run Misfire locally, where there is none.";
  return new Problem(429, "rate_limited", message, {
    retryAfterSeconds: 60 - new Date().getUTCSeconds(),
  });
}
