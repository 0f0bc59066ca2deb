import {
  type DetailedTask,
  TASKS_EXTENSION_ID,
  type TaskStore,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import { asObject } from "../../../core/json.ts";
import { metaKey } from "../../../core/revisions.ts";
import { keyAt } from "../conversation.ts";
import { inPlaceOfResult } from "../written-content.ts";
import type { Task } from "./board.ts";
import { createTask, type DeskParts, describe, enquiriesOf, type TaskDesk } from "./desk.ts";

/** The tasks extension of 2026-07-28. The SDK checks each request, and the board is its store. */
export function modernDesk(parts: DeskParts): TaskDesk {
  const { call } = parts;
  const { extensions } = asObject(call.values.incoming.meta[metaKey("clientCapabilities")]);
  const begin: TaskDesk["begin"] = (tool, invocation) => {
    const task = createTask(parts, tool, invocation);
    for (const _ of task.open) call.report("question");
    return inPlaceOfResult({ ...summary(task, parts), resultType: "task", status: "working" });
  };
  return {
    extensions: [new TasksExtension(storeOf(parts))],
    ...(TASKS_EXTENSION_ID in asObject(extensions) && { begin }),
  };
}

function storeOf(parts: DeskParts): TaskStore {
  const { board, call } = parts;
  return {
    create: () => Promise.reject(new Error("A task is made by its call, which knows its number")),
    get: async (id) => detailed(board.get(id), parts),
    async update(id, responses) {
      const { open, status } = board.get(id);
      for (const [place, { read }] of enquiriesOf(board).entries()) {
        const response = responses[keyAt(place)];
        if (status !== "input_required" || !open.includes(place) || !response) continue;
        call.report("answer");
        const { isError } = read({ status: "answered", result: asObject(response) }, call.mistake);
        board.answer(id, place, isError);
      }
      return true;
    },
    async cancel(id) {
      board.cancel(board.get(id));
      return true;
    },
  };
}

function summary(task: Task, { board }: DeskParts) {
  const { ttlMs, pollIntervalMs } = board.setup;
  return { ...describe(task, board), ttlMs, pollIntervalMs };
}

function detailed(task: Task, parts: DeskParts): DetailedTask {
  const { status, open } = task;
  const said = summary(task, parts);
  if (status === "completed") return { ...said, status, result: parts.resultOf(task) };
  if (status === "failed") return { ...said, status, error: parts.board.error };
  if (status !== "input_required") return { ...said, status };
  const requests = enquiriesOf(parts.board).flatMap(({ request }, place) =>
    open.includes(place) ? [[keyAt(place), request]] : [],
  );
  return { ...said, status, inputRequests: Object.fromEntries(requests) };
}
