import { setTimeout as sleep } from "node:timers/promises";
import { type Client, specTypeSchemas } from "@modelcontextprotocol/client";
import { TASKS_EXTENSION_ID, TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import type { CallTool, Host, Repair } from "./repair.ts";
import { mendResponses } from "./responses.ts";

/**
 * Follows a call that becomes a task to its end, in either era. The timeout is for the whole call,
 * and a task that is given up is cancelled. The SDK has only the single steps, and only modern ones.
 */
export const tasks: Repair = ({ answer }) => {
  const extensions = new WeakMap<Client, TasksClientExtension>();
  const taskTools = new Set<unknown>();
  let newest = new TasksClientExtension();
  return {
    options(options) {
      newest = new TasksClientExtension();
      return { ...options, extensions: [...(options.extensions ?? []), newest] };
    },
    beforeConnect({ client, transport }) {
      extensions.set(client, newest);
      mendResponses(transport, "tools/list", ({ result }) => {
        for (const { name, execution } of [result.tools].flat().map(Object))
          if (["optional", "required"].includes(execution?.taskSupport)) taskTools.add(name);
      });
    },
    call: (next) => (client, params, options) => {
      const offered = client.getServerCapabilities();
      const extension = offered?.extensions?.[TASKS_EXTENSION_ID] && extensions.get(client);
      if (extension) return withExtension(extension, answer)(client, params, options);
      const isLegacyTask = offered?.tasks?.requests?.tools?.call && taskTools.has(params.name);
      return (isLegacyTask ? asLegacyTask : next)(client, params, options);
    },
  };
};

/** Gives `follow` the call's deadline, and cancels the task if that passes. */
async function withDeadline<T>(
  timeoutMs = 60_000,
  follow: (signal: AbortSignal) => Promise<T>,
  cancel: () => Promise<unknown>,
): Promise<T> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return await follow(signal);
  } catch (error) {
    if (signal.aborted) await Promise.allSettled([cancel()]);
    throw error;
  }
}

export const withExtension =
  (extension: TasksClientExtension, answer: Host["answer"]): CallTool =>
  async (_, params, options) => {
    const outcome = await extension.callTool(params, options);
    if (outcome.kind === "result") return outcome.result;
    const { taskId } = outcome.task;
    const answered = new Set<string>();
    const follow = (signal: AbortSignal) =>
      extension.waitFor(taskId, {
        signal,
        async onUpdate(task) {
          if (task.status !== "input_required") return;
          for (const [key, request] of Object.entries(task.inputRequests)) {
            if (answered.has(key)) continue;
            answered.add(key);
            await extension.update(taskId, { [key]: await answer(request) }, { signal });
          }
        },
      });
    const cancel = () => extension.cancel(taskId, { timeout: options.timeout });
    const task = await withDeadline(options.timeout, follow, cancel);
    if (task.status === "completed") return { content: [], ...task.result };
    throw new Error(task.status === "failed" ? task.error.message : "The task was cancelled.");
  };

const asLegacyTask: CallTool = async (client, params, options) => {
  const { CallToolResult, CreateTaskResult, GetTaskResult } = specTypeSchemas;
  const creation = { method: "tools/call", params: { ...params, task: {} } };
  const { task: created } = await client.request(creation, CreateTaskResult, options);
  const about = (method: string) => ({ method, params: { taskId: created.taskId } });
  const follow = async (signal: AbortSignal) => {
    for (let task = created; task.status === "working"; ) {
      await sleep(task.pollInterval ?? 1000, undefined, { signal });
      task = await client.request(about("tasks/get"), GetTaskResult, { signal });
    }
    // A task's questions come on this request's stream, and its error as this request's.
    return client.request(about("tasks/result"), CallToolResult, { signal });
  };
  const cancel = () =>
    client.request(about("tasks/cancel"), GetTaskResult, { timeout: options.timeout });
  return withDeadline(options.timeout, follow, cancel);
};
