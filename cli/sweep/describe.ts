import { some } from "../terminal.ts";
import { type Attempt, attemptsOf, type CaseResult } from "./run.ts";

/** What a client did, in a few words and with no timing, so that like attempts read alike. */
export function describeAttempt({ reached, client, facts, rateLimited }: Attempt): string {
  const { retries, executions, honouredRetryAfter, cancelled, handshakesAfterFault } = facts;
  return [
    rateLimited && "RATE LIMITED",
    !reached && "not reached",
    client.outcome,
    client.exit === null ? "killed at the timeout" : `exit ${client.exit}`,
    reached && some(executions, "execution"),
    retries > 0 && (retries === 1 ? "1 retry" : `${retries} retries`),
    honouredRetryAfter === false && "ignored Retry-After",
    cancelled && "cancelled",
    handshakesAfterFault > 0 && "reconnected",
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeCase(result: CaseResult): string {
  if (!result.attempts) {
    return `${describeAttempt(result)} (${(result.client.durationMs / 1000).toFixed(1)} s)`;
  }
  return [...Map.groupBy(result.attempts, describeAttempt)]
    .map(([text, alike]) => `${alike.length}× ${text}`)
    .join("; ");
}

export function summarize(results: CaseResult[]): string {
  const count = (test: (attempt: Attempt) => unknown) =>
    results.filter((result) => attemptsOf<Attempt>(result).some(test)).length;
  const killed = count(({ client }) => client.exit === null);
  const complaint = results[0]?.client.stderr;
  const limited = count(({ rateLimited }) => rateLimited);
  return [
    `The client reached ${count(({ reached }) => reached)} of ${some(results.length, "case")}.`,
    killed > 0 && `It was killed at the timeout in ${killed}.`,
    limited > 0 && `In ${limited} it passed the server's rate limit by itself: run those locally.`,
    count(({ facts }) => facts.requests > 0) === 0 &&
      (complaint
        ? `No request arrived. The client said: ${complaint}`
        : "No request arrived. Give the client its URL with {url} or MCP_URL."),
  ]
    .filter(Boolean)
    .join(" ");
}
