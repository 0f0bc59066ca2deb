/** Lays what a client was asked to do beside the record. All the adapters share it. */

import { isHealthyCall } from "../../core/healthy.ts";
import type { Call } from "../../core/plan.ts";
import { callNameOf, METHODS } from "../../core/plan.ts";
import { MODERN_REVISION } from "../../core/revisions.ts";
import {
  asksForResult,
  isCall,
  isListen,
  isMessage,
  isProcessStart,
  isResume,
  type Row,
  revisionOf,
  shows,
  startOf,
} from "../rows.ts";
import type { RunRecord } from "../run.ts";
import { taskOf, withTaskEndings } from "../tasks.ts";
import type { Stall, Step, Transcript } from "../transcript.ts";
import { namesTimeout } from "../words.ts";

/** What the runner noted of any attempt. Its own times are in milliseconds since 1970. */
export interface Timing {
  /** How far the server's clock is ahead of the runner's. */
  clockOffsetMs?: number;
  stalls?: Stall[];
}

/** A step as the runner or a model noted it, with no knowledge of the record. */
export interface Action extends Pick<Step, "do" | "turn" | "outcome" | "result" | "error"> {
  call?: Call | undefined;
  startedAt: number;
  durationMs: number;
}

type ServerSide = Pick<
  Transcript,
  "run" | "rows" | "connections" | "transport" | "revision" | "stalls"
>;

/** The part of a transcript that is the same for every client. `passedOn` is all that it said. */
export function serverSide(record: RunRecord & Timing, passedOn?: unknown): ServerSide {
  const { run, rows: all, clockOffsetMs = 0, stalls = [] } = record;
  const failedStart = (row: Row) => isProcessStart(row) && row.outcome === "no_answer";
  const sent = all.filter((row) => row.phase !== "process" || failedStart(row));
  const rows = withTaskEndings(sent, passedOn);
  return {
    run,
    rows,
    connections: all.filter(
      (row) => isProcessStart(row) || (run.script.server?.sse && isListen(row)),
    ),
    transport: record.transport ?? (run.facts.processStarts > 0 ? "stdio" : "http"),
    revision: revisionOf(rows) ?? MODERN_REVISION,
    stalls: stalls.map(({ from, to, hint }) => ({
      hint,
      from: from + clockOffsetMs,
      to: to + clockOffsetMs,
    })),
  };
}

/** Gives each action its requests. A step counts as timed out if it never ended, or says so. */
export function stepsOf(actions: Action[], rows: Row[], clockOffsetMs = 0): Step[] {
  const steps = actions.map(({ startedAt, durationMs, ...action }): Step => {
    const start = startedAt + clockOffsetMs;
    const timedOut = action.outcome === "hang" || namesTimeout(action.error, durationMs);
    return { ...action, start, end: start + durationMs, timedOut, rows: [], calls: [], runs: 1 };
  });
  const owners = tieCalls(
    steps.filter((step) => step.do === "call" && !isHealthyCall(step.call)),
    rows,
  );
  for (const row of rows) {
    const owner = owners.get(row) ?? readerOf(row, steps);
    if (owner && (asksForResult(row) || isResume(row))) owner.calls.push(row);
    const during = (step: Step) =>
      step.start <= startOf(row) && (startOf(row) <= step.end || isLateOpening(step, row));
    for (const step of owner ? [owner] : steps.filter(during)) step.rows.push(row);
  }
  return steps;
}

/** A plan reads resources and gets prompts one at a time, so a request is of the nearest such step. */
function readerOf(row: Row, steps: Step[]): Step | undefined {
  const distance = ({ start, end }: Step) => Math.max(start - startOf(row), startOf(row) - end);
  return steps
    .filter(
      (it) => (it.do === "readResource" || it.do === "getPrompt") && METHODS[it.do] === row.method,
    )
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** Only a close follows a failed opening, so a message that comes later was held up on its way. */
const isLateOpening = (step: Step, row: Row) =>
  step.do === "connect" && step.outcome !== "success" && isMessage(row) && !isCall(row);

/** The call that each request belongs to: by its arguments, its marker, or at last by the clock. */
function tieCalls(calling: Step[], rows: Row[]): Map<Row, Step> {
  const owners = new Map<Row, Step>();
  const said = new Map(calling.map((step) => [step, JSON.stringify([step.result, step.error])]));
  const begun = (row: Row) => calling.filter(({ start }) => start <= startOf(row));

  function byIdentity(row: Row): Step | undefined {
    const name = row.params?.plannedCall;
    const named = calling.filter(({ call }) => name && callNameOf(call?.arguments) === name);
    if (named.length > 0) return named.findLast(({ start }) => start <= startOf(row)) ?? named[0];
    // Only among calls made together, since a later call that shows it has got the wrong answer.
    const { turn } = begun(row).at(-1) ?? {};
    return calling.find((step) => step.turn === turn && shows(said.get(step) ?? "", row));
  }

  const calls = rows.filter(isCall);
  for (const row of calls) {
    const step = byIdentity(row);
    if (step) owners.set(row, step);
  }
  const taken = new Set(owners.values());
  const bySeq = new Map(calls.map((row) => [row.seq, row]));
  for (const row of calls.filter((it) => !owners.has(it))) {
    const { turn } = begun(row).at(-1) ?? calling[0] ?? {};
    const together = calling.filter((step) => step.turn === turn);
    const original = row.retryOf === null ? undefined : bySeq.get(row.retryOf);
    const step =
      together.find((it) => original && it === owners.get(original)) ??
      together.find((it) => !taken.has(it)) ??
      together[0];
    if (!step) continue;
    owners.set(row, step);
    taken.add(step);
    // Only a failure that shows no marker, in a plan of several calls, is in any doubt.
    step.tiedByClock ||= calling.length > 1 && row.markers.length === 0;
  }

  let latest: Step | undefined;
  const ofTask = new Map(calls.map((row) => [taskOf(row), owners.get(row)]));
  for (const row of rows) {
    if (isCall(row)) latest = owners.get(row);
    else if (isResume(row) && latest) owners.set(row, latest);
    else {
      const step = taskOf(row) && ofTask.get(taskOf(row));
      if (step) owners.set(row, step);
    }
  }
  return owners;
}

/** One step for all that a client did, where its single steps cannot be seen. */
export function wholeStep(rows: Row[], seen: Pick<Step, "outcome" | "end"> & Partial<Step>): Step {
  const calls = rows.filter((row) => isCall(row) || isResume(row));
  const first = calls[0] ?? rows[0];
  return {
    do: calls.length > 0 ? "call" : "connect",
    turn: 0,
    start: first ? startOf(first) : seen.end,
    timedOut: false,
    // What came before the first call is over by then, and does not explain how the call ended.
    rows: rows.filter(({ seq }) => seq >= (first?.seq ?? 0)),
    calls,
    ...seen,
  };
}
