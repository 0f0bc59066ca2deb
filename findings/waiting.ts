/** Tells a client that waited for nothing from one that the server kept waiting. */

import { endOf, isAwaited, LATE_NOTICE_MS, noticeDelayMs, type Row } from "./rows.ts";
import type { Step, Transcript } from "./transcript.ts";

/** The request of a step that ended last, or is still open. */
export const lastAwaited = ({ rows }: Step): Row | undefined =>
  rows
    .filter(isAwaited)
    .sort((a, b) => Math.sign(endOf(a) - endOf(b)) || a.seq - b.seq)
    .at(-1);

/** How long a step went on after the server had said all that it had to say. */
export function idleMs(step: Step): number {
  const last = lastAwaited(step);
  return step.end - (last ? endOf(last) : step.start);
}

/** The time that a step which timed out had for its answer. */
export const allowedMs = ({ timeoutMs = Infinity }: Transcript, { start, end }: Step): number =>
  Math.min(timeoutMs, end - start);

/** Whether a step ran into its timeout with nothing left to wait for. */
export function waitedInVain(transcript: Transcript, step: Step): boolean {
  const last = lastAwaited(step);
  if (last && (noticeDelayMs(last, transcript.rows) ?? 0) >= LATE_NOTICE_MS) return true;
  // With no known timeout, the step may have been cut short by a limit of the runner's.
  const least = transcript.timeoutMs === undefined ? LATE_NOTICE_MS : 0;
  return step.timedOut && idleMs(step) >= Math.max(least, (2 / 3) * allowedMs(transcript, step));
}
