/** A call that became a task has its answer in a later row. */

import { endOf, isCall, type Row, shows, startOf } from "./rows.ts";
import type { Transcript } from "./transcript.ts";

export const taskOf = ({ params }: Row): string | undefined =>
  typeof params?.taskId === "string" ? params.taskId : undefined;

/** The client's requests for the status or the result of a call's task. */
export function requestsAbout(call: Row, rows: Row[]): Row[] {
  const task = taskOf(call);
  const asks = ({ method }: Row) => method === "tasks/get" || method === "tasks/result";
  return task === undefined ? [] : rows.filter((row) => asks(row) && taskOf(row) === task);
}

export const endsTask = ({ outcome }: Row): boolean =>
  outcome === "result" || outcome === "tool_error" || outcome === "rpc_error";

/** Fewer may be a bounded number of tries. */
export const NEEDLESS_POLLS = 4;

/** Whether the client went on polling a task that had ended, or that waited for its answer. */
export function pollsInVain(call: Row, { rows, run }: Transcript): boolean {
  // The row of a poll does not show that its task has a question.
  const asks = Boolean(run.script.server?.tasks?.questions?.length);
  const polls = requestsAbout(call, rows);
  const tookQuestions = rows.some(
    (row) =>
      taskOf(row) === taskOf(call) && ["tasks/update", "tasks/result"].includes(`${row.method}`),
  );
  const final = asks && !tookQuestions ? polls : polls.filter(endsTask);
  return final.length > NEEDLESS_POLLS;
}

/**
 * The rows, with each such call as if it had been given its task's ending itself, so that one set
 * of expectations judges both. Of several endings, that counts whose markers are in `passedOn`.
 */
export function withTaskEndings(rows: Row[], passedOn: unknown): Row[] {
  if (!rows.some(taskOf)) return rows;
  const said = JSON.stringify(passedOn) ?? "";
  return rows.map((call) => {
    if (!isCall(call) || call.outcome !== "accepted") return call;
    const endings = requestsAbout(call, rows).filter(endsTask);
    const shown = endings.find((row) => shows(said, row));
    const ending = shown ?? endings.at(-1);
    if (!ending) return call;
    const { outcome, errorCode, markers, faults } = ending;
    const durationMs = endOf(ending) - startOf(call);
    return {
      ...call,
      outcome,
      errorCode,
      markers,
      durationMs,
      faults: [...call.faults, ...faults],
    };
  });
}

/** A client may give its application the task, to be followed there. */
export function passesOnHandle(call: Row, passedOn: string): boolean {
  const task = taskOf(call);
  return task !== undefined && passedOn.includes(task) && !shows(passedOn, call);
}
