import { availableParallelism } from "node:os";
import type { Job } from "../../driver/plan.ts";
import type { Tree } from "./tree.ts";

/** A process that is lent for one case. */
export interface Lease extends Tree {
  /** It has served another case. */
  reused: boolean;
  /** Gives back its core, in `ms` at the latest. It may be called more than once. */
  restIn(ms: number): void;
}

/**
 * The processes of a driver. Loading and connecting take a core, and the rest of a case is mostly
 * waiting. So only as many cases begin at once as there are cores, and a process that has finished
 * one takes the next.
 */
export class DriverPool {
  readonly reusable: boolean;
  #idle: Tree[] = [];
  readonly #waiting: (() => void)[] = [];
  #freeCores = availableParallelism();

  constructor(reusable: boolean) {
    this.reusable = reusable;
  }

  /** `start` makes a process for the job. With `fresh`, no other will do, and it goes first. */
  async lend(job: Job, start: () => Promise<Tree>, fresh = false): Promise<Lease> {
    const release = await this.#takeCore(fresh);
    const restIn = (ms: number) => void setTimeout(release, ms);
    const used = fresh ? undefined : this.#idle.pop();
    used?.child.stdin?.write(`${JSON.stringify(job)}\n`);
    try {
      return { ...(used ?? this.#watch(await start())), reused: used !== undefined, restIn };
    } catch (error) {
      release();
      throw error;
    }
  }

  takeBack({ child, kill }: Tree): void {
    this.#idle.push({ child, kill });
  }

  close(): void {
    for (const { kill } of this.#idle.splice(0)) kill();
  }

  async #takeCore(first: boolean): Promise<() => void> {
    if (this.#freeCores > 0) this.#freeCores -= 1;
    else await new Promise<void>((turn) => this.#waiting[first ? "unshift" : "push"](turn));
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      const next = this.#waiting.shift();
      if (next) next();
      else this.#freeCores += 1;
    };
  }

  #watch(tree: Tree): Tree {
    // A job that is written to a process which has died shows as that death.
    tree.child.stdin?.on("error", () => {});
    tree.child.once("exit", () => {
      if (!this.#idle.some(({ child }) => child === tree.child)) return;
      this.#idle = this.#idle.filter(({ child }) => child !== tree.child);
      tree.kill();
    });
    return tree;
  }
}
