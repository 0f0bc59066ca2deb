import { ProtocolError } from "@modelcontextprotocol/server";
import * as z from "zod";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { limits } from "../../../core/limits.ts";
import { metaKey } from "../../../core/revisions.ts";
import { within } from "../../sleep.ts";
import { askOne } from "../ask.ts";
import { inPlaceOfResult } from "../written-content.ts";
import { hasEnded, type Task } from "./board.ts";
import { createTask, type DeskParts, describe, enquiriesOf, type TaskDesk } from "./desk.ts";

const params = z.looseObject({ taskId: z.string() });

const relatedTo = ({ id }: Task) => ({ [metaKey("related-task")]: { taskId: id } });

/** The tasks of 2025-11-25, which the SDK no longer serves. */
export function legacyDesk(parts: DeskParts): TaskDesk {
  const { board, call } = parts;
  const begin: TaskDesk["begin"] = (tool, invocation) => {
    const task = createTask(parts, tool, invocation);
    const handle = { ...summary(task, parts), status: "working" };
    return inPlaceOfResult({ task: handle, _meta: relatedTo(task) });
  };
  return {
    // With no way to tell one client's tasks from another's, a server should not offer tasks/list.
    capabilities: { tasks: { cancel: {}, requests: { tools: { call: {} } } } },
    listed: { execution: { taskSupport: "optional" } },
    ...(isObject(call.values.incoming.params.task) && { begin }),
    serve(server) {
      server.setRequestHandler("tasks/get", { params }, ({ taskId }) =>
        summary(board.get(taskId), parts),
      );
      server.setRequestHandler("tasks/result", { params }, ({ taskId }) => ending(taskId, parts));
      server.setRequestHandler("tasks/cancel", { params }, ({ taskId }) => {
        const task = board.get(taskId);
        if (!hasEnded(task)) return summary(board.cancel(task), parts);
        throw new ProtocolError(-32602, `The task cannot be cancelled: it is ${task.status}.`);
      });
    },
  };
}

/** In this era a task whose result is a tool error has failed. */
function summary(task: Task, { board, resultOf }: DeskParts) {
  const { ttlMs: ttl, pollIntervalMs: pollInterval } = board.setup;
  const failed = task.status === "completed" && resultOf(task).isError === true;
  return { ...describe(task, board), ...(failed && { status: "failed" }), ttl, pollInterval };
}

/** Holds the request until the task has ended, and puts the task's questions on its stream. */
async function ending(id: string, parts: DeskParts): Promise<JsonObject> {
  const { board, call } = parts;
  let task = board.get(id);
  for (; !hasEnded(task); task = board.get(id)) {
    if (task.status === "input_required") await askOpenQuestions(task, parts);
    else
      await within<void>(Math.min(task.steadyMs, limits.exchangeMs), call.stall(), (changed) =>
        board.watch(changed),
      );
  }
  if (task.status === "cancelled") throw new ProtocolError(-32603, "The task was cancelled.");
  if (task.status === "failed") throw new ProtocolError(board.error.code, board.error.message);
  const result = parts.resultOf(task);
  return { ...result, _meta: { ...asObject(result._meta), ...relatedTo(task) } };
}

async function askOpenQuestions(task: Task, { board, call, conversation }: DeskParts) {
  const asking = enquiriesOf(board).map(async ({ read, ...question }, place) => {
    if (!task.open.includes(place)) return;
    const request = { ...question.request };
    request.params = { ...request.params, _meta: relatedTo(task) };
    const reply = await askOne({ ...question, request }, conversation());
    board.answer(task.id, place, read(reply, call.mistake).isError);
  });
  await Promise.all(asking);
}
