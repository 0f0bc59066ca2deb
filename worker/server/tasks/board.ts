import { ProtocolError } from "@modelcontextprotocol/server";
import { figure, limits } from "../../../core/limits.ts";
import type { TasksSetup } from "../../script/tasks-setup.ts";
import type { Sealer } from "../../seal.ts";
import type { Store } from "../../store.ts";

/**
 * A task as it is stored. It has neither arguments nor answers, and nothing runs on its behalf:
 * its status follows from the clock, and its result is made again from the number of its call.
 */
interface StoredTask {
  tool: string;
  invocation: number;
  createdAt: number;
  /** The places of the questions that have no answer yet. */
  open: number[];
  /** Its work begins once the last of them has one. */
  answeredAt: number;
  /** A question was declined, or could not be put, which makes its result a tool error. */
  refused: boolean;
  cancelledAt: number | null;
}

export interface Task extends StoredTask {
  id: string;
  number: number;
  status: "working" | "input_required" | "completed" | "failed" | "cancelled";
  updatedAt: number;
  /** Until the clock alone changes its status, or has it forgotten. */
  steadyMs: number;
}

export const hasEnded = ({ status }: Task) => status !== "working" && status !== "input_required";

/** A run's tasks, for both eras. */
export class TaskBoard {
  readonly #tasks: Store<StoredTask>;
  readonly #total: Store<number>;
  readonly #watchers = new Set<() => void>();

  constructor(
    readonly setup: TasksSetup,
    store: Store,
    private readonly sealer: Sealer,
    private readonly runId: string,
  ) {
    this.#tasks = store.within("task");
    this.#total = store.within("total");
  }

  /** Of a task that has failed. */
  get error(): { code: number; message: string } {
    return this.setup.error ?? { code: -32603, message: "The task failed." };
  }

  /** `canAsk` says that the client has declared all that the task's questions need. */
  create(tool: string, invocation: number, canAsk: boolean): Task {
    const number = (this.#total.get("") ?? 0) + 1;
    const now = Date.now();
    const open = canAsk ? this.setup.questions.map((_, place) => place) : [];
    const stored = { tool, invocation, createdAt: now, open, answeredAt: now, cancelledAt: null };
    this.#total.put("", number);
    this.#tasks.delete(String(number - limits.tasksPerRun));
    return this.#save(number, { ...stored, refused: !canAsk });
  }

  find(id: unknown): Task | undefined {
    const [runId, number = ""] = this.sealer.unseal("task", String(id)) ?? [];
    const stored = runId === this.runId ? this.#tasks.get(number) : undefined;
    const isKept = stored && Date.now() < stored.createdAt + this.setup.ttlMs;
    return isKept ? this.#asOfNow(Number(number), stored) : undefined;
  }

  get(id: string): Task {
    const task = this.find(id);
    if (task) return task;
    const message = `Task not found. It is not this run's, its lifetime has passed, or ${figure(limits.tasksPerRun)} newer ones have been made.`;
    throw new ProtocolError(-32602, message);
  }

  /** A question has had its reply. One that is no longer open is passed over. */
  answer(id: string, place: number, refused: boolean): void {
    const task = this.get(id);
    if (task.status !== "input_required" || !task.open.includes(place)) return;
    const open = task.open.filter((other) => other !== place);
    this.#change(task, { open, answeredAt: Date.now(), refused: task.refused || refused });
  }

  cancel(task: Task): Task {
    return hasEnded(task) ? task : this.#change(task, { cancelledAt: Date.now() });
  }

  /** Calls `watcher` when a request changes any task. Gives the function that stops that. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  #change(task: Task, change: Partial<StoredTask>): Task {
    const { id, number, status, updatedAt, steadyMs, ...stored } = task;
    const changed = this.#save(number, { ...stored, ...change });
    for (const watcher of [...this.#watchers]) watcher();
    return changed;
  }

  #save(number: number, stored: StoredTask): Task {
    this.#tasks.put(String(number), stored);
    return this.#asOfNow(number, stored);
  }

  #asOfNow(number: number, stored: StoredTask): Task {
    const { workMs, ttlMs } = this.setup;
    const { createdAt, answeredAt, cancelledAt, open, refused } = stored;
    const now = Date.now();
    const endsAt = answeredAt + (refused ? 0 : workMs === "forever" ? Infinity : workMs);
    const task = {
      ...stored,
      number,
      id: this.sealer.seal("task", [this.runId, number]),
      steadyMs: Math.min(endsAt, createdAt + ttlMs) - now,
    };
    if (cancelledAt !== null) return { ...task, status: "cancelled", updatedAt: cancelledAt };
    if (open.length > 0) return { ...task, status: "input_required", updatedAt: answeredAt };
    if (now < endsAt) return { ...task, status: "working", updatedAt: answeredAt };
    return {
      ...task,
      status: this.setup.error && !refused ? "failed" : "completed",
      updatedAt: endsAt,
    };
  }
}
