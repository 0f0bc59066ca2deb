import type { Check } from "../check.ts";
import { endOf, isCall, type Row, startOf } from "../rows.ts";

/** The least that a Retry-After can ask for, less the rounding of timers. */
const SHORTEST_WAIT_MS = 950;

export const waits: Check = ({ run, rows, driver }, { listed }) => {
  if (run.facts.honouredRetryAfter !== false) return undefined;
  const sequences = driver?.steps.map(({ calls }) => calls) ?? [rows.filter(isCall)];
  const [gapMs] = sequences.flatMap(gapsAfterRefusals).sort((a, b) => a - b);
  // A plan that was not made for the wait calls inside it, and that is not the client's doing.
  if (driver && (gapMs === undefined || (!listed && gapMs >= SHORTEST_WAIT_MS))) {
    return { doubt: "The plan's own next call came inside the wait. Shorten the Retry-After." };
  }
  return {
    cause: "ignores_retry_after",
    severity: "medium",
    title: "Calls again before Retry-After has passed",
    evidence: `The server asked for a wait, and the client called again ${gapMs === undefined ? "inside it" : `after ${gapMs} ms`}.`,
    why: "The early calls fail too, and many servers then lengthen the limit.",
    remedy:
      "Read Retry-After, in seconds or as a date, and hold calls until then or report the wait.",
  };
};

/** A call that was sent together with the refused one arrives before the refusal, and has no gap. */
const gapsAfterRefusals = (calls: Row[]): number[] =>
  calls.flatMap((row, index) => {
    const before = calls[index - 1];
    if (before?.status !== 429 && before?.status !== 503) return [];
    return startOf(row) >= endOf(before) ? [startOf(row) - endOf(before)] : [];
  });
