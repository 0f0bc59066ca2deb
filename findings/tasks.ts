/** A call that became a task has its answer in a later row. */

import { endOf, isCall, type Row, startOf } from "./rows.ts";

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

/** Whether the client went on polling a task that had ended, or that `asks` and had no answer. */
export function pollsInVain(call: Row, rows: Row[], asks: boolean): boolean {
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
 * of checks judges both. Of several endings, that counts whose markers are in `client`.
 */
export function withTaskEndings(rows: Row[], client: unknown): Row[] {
  if (!rows.some(taskOf)) return rows;
  const said = JSON.stringify(client);
  return rows.map((call) => {
    if (!isCall(call) || call.outcome !== "accepted") return call;
    const endings = requestsAbout(call, rows).filter(endsTask);
    const shown = endings.find(({ markers }) => markers.some(({ word }) => said.includes(word)));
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
  const showsEnding = call.markers.some(({ word }) => passedOn.includes(word));
  return task !== undefined && passedOn.includes(task) && !showsEnding;
}
