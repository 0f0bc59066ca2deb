import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { endOf, type Row, startOf } from "../rows.ts";
import { callsOf } from "../transcript.ts";

const IGNORES_RETRY_AFTER: FindingText = {
  cause: "ignores_retry_after",
  severity: "medium",
  title: "Calls again before Retry-After has passed",
  why: "The early calls fail too, and many servers then lengthen the limit.",
  remedy:
    "Read Retry-After, in seconds or as a date, and hold calls until then or report the wait.",
};

/** The least that a Retry-After can ask for, less the rounding of timers. */
const SHORTEST_WAIT_MS = 950;

export const waits: Expectation = {
  says: "Makes no call until Retry-After has passed",
  code: "ignored_wait",
  holds: "always",
  explains: ["loop"],
  ofFailure: true,
  needs: ["retries", "choices"],
  check(transcript, { listed }) {
    const resends = callsOf(transcript)
      .flatMap((step) => gapsAfterRefusals(step.calls).map((gapMs) => ({ step, gapMs })))
      .sort((a, b) => a.gapMs - b.gapMs);
    const [soonest] = resends;
    if (transcript.run.facts.honouredRetryAfter !== false) {
      // A stall can make a client that resends at once seem to have waited.
      return met({ step: soonest?.step, timed: listed && soonest !== undefined });
    }
    // A plan that was not made for the wait calls inside it, and that is not the client's doing.
    const planCalls = transcript.unseen.moreCalls === undefined;
    if (planCalls && (!soonest || (!listed && soonest.gapMs >= SHORTEST_WAIT_MS)))
      return unknown("The plan's own next call came inside the wait. Shorten the Retry-After.");
    const when = soonest ? `after ${soonest.gapMs} ms` : "inside it";
    const evidence = `The server asked for a wait, and the client called again ${when}.`;
    return broken(IGNORES_RETRY_AFTER, evidence, { step: soonest?.step });
  },
};

/** A call that was sent together with the refused one arrives before the refusal, and has no gap. */
const gapsAfterRefusals = (calls: Row[]): number[] =>
  calls.flatMap((row, index) => {
    const before = calls[index - 1];
    if (before?.status !== 429 && before?.status !== 503) return [];
    return startOf(row) >= endOf(before) ? [startOf(row) - endOf(before)] : [];
  });
