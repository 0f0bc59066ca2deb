/** Tells a client that waited for nothing from one that a slow machine kept waiting. */

import type { Driver, Seen } from "./check.ts";
import { endOf, isAwaited, isCall, isMessage, type Row, startOf } from "./rows.ts";
import { isCallStep, LATENCY_MS, type TakenStep, timedOut } from "./steps.ts";

/** The request of a step that ended last, or is still open. */
export const lastAwaited = ({ rows, calls }: TakenStep): Row | undefined =>
  [...rows, ...calls]
    .filter(isAwaited)
    .sort((a, b) => Math.sign(endOf(a) - endOf(b)) || a.seq - b.seq)
    .at(-1);

/** How long a step went on after the server had said all that it had to say. */
export function idleMs(step: TakenStep): number {
  const last = lastAwaited(step);
  return step.end - (last ? endOf(last) : step.start);
}

/** Whether a step ran into its timeout with nothing left to wait for. */
export const waitedInVain = (driver: Driver, step: TakenStep): boolean =>
  timedOut(driver.plan, step) && idleMs(step) >= (2 / 3) * driver.plan.timeoutMs;

/** Whether the attempt itself shows that the machine, the network or the server was slow. */
export const underLoad = (driver: Driver): boolean =>
  overran(driver) ||
  driver.steps.some((step) => arrivedLate(driver, step) || stoodStill(driver, step));

/** Whether the process stood still for a third of the timeout, in a step that then timed out. */
const stoodStill = ({ plan }: Driver, step: TakenStep): boolean =>
  timedOut(plan, step) && step.reports.some(({ stalledMs = 0 }) => stalledMs > plan.timeoutMs / 3);

/** Whether a request of a step that timed out may have reached the server only afterwards. */
function arrivedLate({ plan, steps, rows }: Driver, step: TakenStep): boolean {
  if (step.planned.do === "pause" || !timedOut(plan, step)) return false;
  const later = rows.filter((row) => startOf(row) > step.end && isMessage(row) && isAwaited(row));
  if (!isCallStep(step))
    return later.length > 0 && step.reports.some(({ outcome }) => outcome !== "success");
  const planned = (row: Row) =>
    step.calls.length > 0 &&
    steps.some((each) => each.calls.includes(row) && startOf(row) >= each.start - LATENCY_MS);
  return later.some((row) => isCall(row) && !planned(row));
}

/** Whether a pause overran, or a sound answer took long to arrive, by a third of the timeout. */
const overran = ({ plan, steps }: Driver): boolean =>
  steps.some((step) => {
    const { planned, reports, calls, start, end } = step;
    if (planned.do === "pause") return end - start - planned.ms > plan.timeoutMs / 3;
    const [row, ...others] = calls;
    if (!row || others.length > 0 || row.outcome !== "result" || row.faults.length > 0)
      return false;
    const succeeded = reports.every(({ outcome }) => outcome === "success");
    return succeeded && end - start - (endOf(row) - startOf(row)) > plan.timeoutMs / 3;
  });

/** How long, at least, a command lived on after its last request had ended. */
export function commandIdleMs({ run, rows, command }: Seen): number {
  const ends = rows.filter(isAwaited).map(endOf);
  if (command?.durationMs === undefined || ends.length === 0) return 0;
  // The command started after the run was made, and both that and the rows are the server's times.
  return Date.parse(run.createdAt) + command.durationMs - ends.reduce((a, b) => Math.max(a, b));
}

/** A command has no known timeout. No pause of a loaded machine is taken to last this long. */
export const COMMAND_IDLE_MS = 5000;
