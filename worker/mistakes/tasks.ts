import { asObject, asString } from "../../core/json.ts";
import { type Answered, remember, type Watched, type Watcher } from "./watcher.ts";

const KEPT = 1000;
const LONGEST_ID = 256;
/** One early poll may follow an update, or a notice that the task has changed. */
const EARLY_IN_A_ROW = 2;

interface Polling {
  /** Half of the interval that the last answer asked for, which leaves room for jitter. */
  notBefore: number;
  early: number;
}

/** How a client polls its tasks, and how it cancels them. */
export class TaskWatcher implements Watcher {
  readonly #polling = new Map<string, Polling>();
  /** The task that each call became, by the call's session and id. */
  readonly #tasks = new Map<string, string>();

  arrived(request: Watched): void {
    const { incoming, mistakes } = request;
    const { method, params } = incoming;
    if (method === "notifications/cancelled") {
      // A client that has not polled may not have had the handle yet.
      const task = this.#tasks.get(callKey(request, params.requestId) ?? "");
      if (task && this.#polling.has(task)) mistakes.add("cancelled_task_by_notice");
    }
    const polling = method === "tasks/get" && this.#polling.get(String(params.taskId));
    if (!polling) return;
    polling.early = Date.now() < polling.notBefore ? polling.early + 1 : 0;
    if (polling.early >= EARLY_IN_A_ROW) mistakes.add("early_poll");
  }

  answered(request: Watched, { response }: Answered): void {
    const { method, id } = request.incoming;
    const result = asObject(response.result);
    const { taskId, status, pollIntervalMs, pollInterval } = asObject(result.task ?? result);
    const task = asString(taskId);
    if (task === null || task.length > LONGEST_ID) return;
    const key = method === "tools/call" && callKey(request, id);
    if (key) remember(this.#tasks, key, task, KEPT);
    if (method !== "tasks/get") return;
    const intervalMs = status === "working" ? Number(pollIntervalMs ?? pollInterval ?? 0) : 0;
    const early = this.#polling.get(task)?.early ?? 0;
    remember(this.#polling, task, { notBefore: Date.now() + intervalMs / 2, early }, KEPT);
  }
}

/** With no session or connection, two clients' ids cannot be told apart. */
function callKey({ incoming, session }: Watched, id: unknown): string | undefined {
  const client = incoming.connection?.id ?? session?.id;
  return client && JSON.stringify([client, id]).slice(0, LONGEST_ID);
}
