import { clauses } from "../../core/clauses.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { endOf, isAwaited, isReply, type Row, startOf } from "../rows.ts";
import { callsOf, hasFailed, type Step, type Transcript } from "../transcript.ts";
import { seconds } from "../words.ts";

const NO_TIMEOUT: FindingText = {
  cause: "no_timeout",
  severity: "medium",
  title: "Lets a call run past its timeout",
  why: "A server that stalls can block the application without limit.",
  remedy:
    "Let the application put one deadline on each whole request, body included, and cancel the request when it passes. If the client cannot be given a timeout this short, tell the sweep its own with --request-timeout.",
};

const NO_LIST_TIMEOUT: FindingText = {
  ...NO_TIMEOUT,
  cause: "no_list_timeout",
  title: "Lets tools/list run past its timeout",
  remedy: "Let the application set a deadline for every request, and not only for tool calls.",
};

/** A sweep's stalls outlast the timeout by a second, and a timer may be this late. */
const GRACE_MS = 800;

export const timesOut: Expectation = {
  says: "Gives up a request at its timeout",
  code: "hang",
  basis: "should",
  clause: clauses.timeouts,
  holds: "always",
  explains: ["vague_error"],
  needs: ["times", "timeout"],
  check: (transcript) =>
    transcript.steps
      .filter((step) => step.do !== "pause" && step.do !== "close")
      .map((step) => judgeStep(transcript, step)),
  /** Whatever its timeout is, it has one if it gave up on a request that was still open. */
  byRecord: (transcript) =>
    transcript.rows.some((row) => isAwaited(row) && row.cancelled) ||
    callsOf(transcript).some((step) => step.timedOut && step.outcome === "error")
      ? met()
      : undefined,
};

const isStalledList = (row: Row) => row.method === "tools/list" && row.faults.includes("wait");

function judgeListing({ timeoutMs = Infinity, unseen }: Transcript, step: Step, row: Row) {
  const ms = Math.min(step.end, endOf(row)) - Math.max(step.start, startOf(row));
  if (ms < timeoutMs + GRACE_MS) return met();
  // An agent lists as it starts, under another timeout than the one that it was given for calls.
  if (unseen.openingTime)
    return unknown(
      `The client was still waiting for the tools after ${seconds(ms)}. It may have a longer timeout for starting: see that it has one.`,
    );
  const evidence = `The client was asked to time out after ${seconds(timeoutMs)}, and was still waiting for the tools after ${seconds(ms)}.`;
  return broken(NO_LIST_TIMEOUT, evidence, { step, timed: true });
}

function judgeStep(transcript: Transcript, step: Step) {
  const { run, transport, timeoutMs = Infinity } = transcript;
  if (hasFailed(step) && step.outcome !== "hang") return met();
  const listing = step.do === "list" && step.rows.findLast(isStalledList);
  if (listing) return judgeListing(transcript, step, listing);
  const opening = step.rows.findLast(
    ({ method }) => method === "initialize" || method === "server/discover",
  );
  const last = step.calls.at(-1) ?? opening;
  // A call that a process never read has no row.
  const unread = transport === "stdio" && step.do === "call" && step.outcome === "hang";
  // The time until the client has answered a question is its own, and not the server's.
  const since = step.rows.findLast((row) => row === last || isReply(row)) ?? last;
  const waited = last && since ? Math.min(step.end, endOf(last)) - startOf(since) : 0;
  const ms = last || !unread ? waited : step.end - step.start;
  if (ms < timeoutMs + GRACE_MS) return met();
  if (last && last === opening) {
    return unknown(
      `The client was still waiting to connect after ${seconds(ms)}. It may have a longer timeout for that: see that it has one.`,
    );
  }
  if (run.facts.injected + run.facts.questions + run.facts.tasks > 0) {
    return unknown(
      `Progress, questions and tasks may hold off a timeout, and the client was still waiting after ${seconds(ms)}. See that it has a maximum.`,
    );
  }
  const evidence = `The client was asked to time out after ${seconds(timeoutMs)}, and was still waiting for one request after ${seconds(ms)}.`;
  return broken(NO_TIMEOUT, evidence, { step, timed: true });
}
