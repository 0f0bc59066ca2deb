/** Lays a driver's report beside the record. */

import type { Plan, Step, StepReport } from "../driver/plan.ts";
import { isCall, isResume, type Row, startOf } from "./rows.ts";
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

export function takenSteps(plan: Plan, reports: StepReport[], rows: Row[]): TakenStep[] {
  const onDriverClock = plan.steps.flatMap((planned, index): TakenStep[] => {
    const own = reports.filter(({ step }) => step === index);
    if (own.length === 0) return [];
    const start = Math.min(...own.map(({ startedAt }) => startedAt));
    const end = Math.max(...own.map(({ startedAt, durationMs }) => startedAt + durationMs));
    return [{ planned, reports: own, start, end, rows: [], calls: [] }];
  });
  const offset = clockOffset(onDriverClock, rows);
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

/**
 * How far the server's clock is ahead of the driver's. A request arrives after its step starts, and
 * before a step that got its answer ends. If the clocks can agree within those bounds, they are
 * taken to. If not, the request is taken to have arrived at once.
 */
function clockOffset(steps: TakenStep[], rows: Row[]): number {
  const [callRow, callStep] = [rows.find(isCall), steps.find(isCallStep)];
  const [row, step] = callRow && callStep ? [callRow, callStep] : [rows[0], steps[0]];
  if (!row || !step) return 0;
  const answered = steps.flatMap(({ reports, end }) => {
    const text = textOf(reports);
    const shown = rows.filter(({ markers }) => markers.some(({ word }) => text.includes(word)));
    return shown.map((each) => startOf(each) - end);
  });
  const most = startOf(row) - step.start;
  const least = Math.max(startOf(row) - step.end, ...answered);
  return least <= 0 && 0 <= most ? 0 : most;
}
