import { availableParallelism } from "node:os";
import type { Job } from "../../driver/plan.ts";
import type { Tree } from "./tree.ts";

/** A process that is lent for one case. */
export interface Lease extends Tree {
  /** It has served another case. */
  reused: boolean;
  /** It has loaded, or has ended, and so needs no core of its own. */
  started(): void;
}

/**
 * The processes of a driver. Starting one takes a core for a while, and a case is mostly waiting.
 * So only as many start at once as there are cores, and one that has finished a case takes the next.
 */
export class DriverPool {
  readonly reusable: boolean;
  readonly #idle = new Set<Tree>();
  readonly #waiting = new Set<() => void>();
  #freeCores = availableParallelism();

  constructor(reusable: boolean) {
    this.reusable = reusable;
  }

  /** `start` makes a process for the job. With `fresh`, no other will do. */
  async lend(job: Job, start: () => Promise<Tree>, fresh = false): Promise<Lease> {
    for (;;) {
      const [idle] = fresh ? [] : this.#idle;
      if (idle) {
        this.#idle.delete(idle);
        idle.child.stdin?.write(`${JSON.stringify(job)}\n`);
        return { ...idle, reused: true, started() {} };
      }
      if (this.#freeCores > 0) return this.#launch(start);
      await new Promise<void>((wake) => this.#waiting.add(wake));
    }
  }

  takeBack({ child, kill }: Tree): void {
    this.#idle.add({ child, kill });
    this.#wake();
  }

  close(): void {
    for (const { kill } of this.#idle) kill();
    this.#idle.clear();
  }

  async #launch(start: () => Promise<Tree>): Promise<Lease> {
    this.#freeCores -= 1;
    let starting = true;
    const started = () => {
      if (!starting) return;
      starting = false;
      this.#freeCores += 1;
      this.#wake();
    };
    try {
      const tree = await start();
      // A job that is written to a process which has died shows as that death.
      tree.child.stdin?.on("error", () => {});
      tree.child.once("exit", () => this.#forget(tree));
      return { ...tree, reused: false, started };
    } catch (error) {
      started();
      throw error;
    }
  }

  #forget({ child }: Tree) {
    for (const tree of this.#idle) {
      if (tree.child !== child) continue;
      this.#idle.delete(tree);
      tree.kill();
    }
  }

  #wake() {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }
}
