/** Lays a driver's report beside the record. */

import type { Plan, Step, StepReport } from "../driver/plan.ts";
import { endOf, isCall, isResume, type Row, startOf } from "./rows.ts";
import { textOf } from "./words.ts";

/** A step that the driver took. Its times are on the server's clock. */
export interface TakenStep {
  planned: Step;
  /** One, or one for each call. */
  reports: StepReport[];
  start: number;
  end: number;
  /** All the requests that arrived while it lasted. */
  rows: Row[];
  /** Of a step that calls: its tool calls with their retries, legs and resumptions. */
  calls: Row[];
}

export const isCallStep = ({ planned }: TakenStep): boolean => planned.do === "call";

/** Timers may fire a little early. */
export const timedOut = ({ timeoutMs }: Plan, { start, end }: TakenStep): boolean =>
  end - start >= 0.95 * timeoutMs;

export function takenSteps(plan: Plan, reports: StepReport[], rows: Row[]): TakenStep[] {
  const onDriverClock = plan.steps.flatMap((planned, index): TakenStep[] => {
    const own = reports.filter(({ step }) => step === index);
    if (own.length === 0) return [];
    const start = Math.min(...own.map(({ startedAt }) => startedAt));
    const end = Math.max(...own.map(({ startedAt, durationMs }) => startedAt + durationMs));
    return [{ planned, reports: own, start, end, rows: [], calls: [] }];
  });
  const offset = clockOffset(plan, onDriverClock, rows);
  const steps = onDriverClock.map((step) => {
    const [start, end] = [step.start + offset, step.end + offset];
    const during = rows.filter((row) => start <= startOf(row) && startOf(row) <= end);
    return { ...step, start, end, rows: during };
  });

  const calling = steps.filter(isCallStep);
  const firstCall = rows.findIndex(isCall);
  for (const row of firstCall === -1 ? [] : rows.slice(firstCall)) {
    if (!isCall(row) && !isResume(row)) continue;
    calling.find(({ end }) => startOf(row) <= end)?.calls.push(row);
  }
  return steps;
}

/** The way back from the server is taken to be no longer than this. */
export const LATENCY_MS = 100;

/**
 * How far the server's clock is ahead of the driver's. A request arrives after its step starts, and
 * before the end of a step that got its answer. If the clocks can agree within those bounds, they
 * are taken to. If not, the guess stays near the bound that makes the client's waits look shortest.
 */
function clockOffset(plan: Plan, steps: TakenStep[], rows: Row[]): number {
  const firstOf = (kind: Step["do"], isOwn: (row: Row) => boolean) => {
    const [step, row] = [steps.find(({ planned }) => planned.do === kind), rows.find(isOwn)];
    return step && row && { step, at: startOf(row) };
  };
  const [connect, list, call] = [
    firstOf("connect", () => true),
    firstOf("list", ({ method }) => method === "tools/list"),
    firstOf("call", isCall),
  ];
  const first = call ?? connect;
  if (!first) return 0;
  const most = first.at - first.step.start;
  // A client may connect only when it is first used, so `connect` is the last resort.
  const inTime = [list, call ?? (list ? undefined : connect)].flatMap((pair) =>
    pair && !timedOut(plan, pair.step) ? [pair.at - pair.step.end] : [],
  );
  const answered = steps.flatMap(({ reports, end }) => {
    const text = textOf(reports);
    const shown = rows.filter(({ markers }) => markers.some(({ word }) => text.includes(word)));
    // A stream that stays open after its answer ends later than the step, and its start has to do.
    return shown.map((row) => (endOf(row) - end <= most ? endOf(row) : startOf(row)) - end);
  });

  // The first call may have failed unsent, so only a marker is sure to tie a row to its step.
  const least = Math.max(...(answered.length > 0 ? answered : inTime));
  if (least <= 0 && 0 <= most) return 0;
  return least === -Infinity
    ? most
    : Math.min(most, least + Math.min((most - least) / 2, LATENCY_MS));
}
