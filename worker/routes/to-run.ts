import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import type { Credential } from "../account/credentials.ts";
import type { Env } from "../env.ts";
import type { RunEnvelope } from "../exchange/envelope.ts";
import { tooLarge } from "../request-body.ts";
import { boundedBody, clientAddress, type EdgeEnv, forward, readBody } from "./edge.ts";
import { foreignOrigin, ownOrigin } from "./origins.ts";

/**
 * Checks a request's origin, rate and size, and hands it to its run. A refusal goes there too,
 * to be recorded, unless there is a Problem in place of the credential.
 */
export async function toRun(
  request: Request,
  env: EdgeEnv,
  url: URL,
  credential: Credential | Problem,
  details: Pick<
    RunEnvelope,
    "moved" | "channel" | "tokenInQuery" | "addedSlash" | "oauth" | "schema"
  >,
): Promise<Response> {
  const foreign = foreignOrigin(request.headers.get("origin"), url, env);
  if (credential instanceof Problem) {
    // A client that is still sending may miss a refusal.
    await readBody(request, limits.mcpBodyBytes);
    throw foreign ?? credential;
  }

  const body = await boundedBody(request, limits.mcpBodyBytes);
  const problem =
    foreign ??
    (await overAddressLimit(request, env)) ??
    (body === undefined ? tooLarge(limits.mcpBodyBytes) : undefined);
  const refusal = problem && {
    status: problem.status,
    code: problem.code,
    message: problem.message,
    ...problem.details,
  };
  return forward(
    request,
    env,
    { to: "run", credential, origin: ownOrigin(url, env), refusal, ...details },
    body ?? null,
  );
}

async function overAddressLimit(request: Request, env: Env): Promise<Problem | undefined> {
  const outcome = await env.MCP_LIMITER?.limit({ key: clientAddress(request) });
  if (!outcome || outcome.success) return undefined;
  const message =
    "This address has passed the limit of requests a minute, 120 unless the deployment changed it. Slow down, or run Misfire locally, where there is none.";
  return new Problem(429, "rate_limited", message, {
    retryAfterSeconds: 60 - new Date().getUTCSeconds(),
  });
}
