import type { Observation } from "../../../worker/types.ts";

/** One time axis for a week of rows would make every bar a dot, so each burst has its own. */
const IDLE_MS = 10_000;
const BURST_ROWS = 24;

export interface Burst {
  runId: string;
  start: number;
  end: number;
  size: number;
  /** A request in it is still waiting, so its axis runs to the present. */
  open: boolean;
}

export interface Timing {
  burst: Burst;
  start: number;
  /** If this row is a retry, when the request that it repeats failed or was given up on. */
  failedAt: number | undefined;
}

/** Where each row stands in the waterfall. Both lists are newest first. */
export function timingsOf(rows: Observation[]): Timing[] {
  let burst: Burst | undefined;

  const timings = rows.toReversed().map((row) => {
    const { runId, durationMs, retryGapMs } = row;
    const start = Date.parse(row.at);
    const end = start + (durationMs ?? 0);

    const failedAt = retryGapMs === null ? undefined : start - retryGapMs;

    const paused = burst && !burst.open && start - burst.end > IDLE_MS && failedAt === undefined;
    if (!burst || burst.runId !== runId || burst.size === BURST_ROWS || paused)
      burst = { runId, start, end: start, size: 0, open: false };
    burst.size += 1;
    burst.start = Math.min(burst.start, failedAt ?? start);
    // A listening stream lasts as long as its client, and would flatten everything else.
    const listening = row.phase === "listen";
    burst.end = Math.max(burst.end, listening ? start : end);
    burst.open ||= durationMs === null && !listening;
    return { burst, start, failedAt };
  });
  return timings.reverse();
}
