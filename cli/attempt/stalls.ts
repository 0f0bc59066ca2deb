/** The one measure of a busy machine: something that answers at once is asked again and again. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Stall } from "../../findings/transcript.ts";

const PROBE_EVERY_MS = 200;
/** An answer that is this late is a stall. */
const LATE_MS = 250;

export class StallWatch {
  readonly #stalls: Stall[] = [];
  #stopped = false;
  /** When the answer that is awaited became due. */
  #due = Date.now();

  /** A stall of this process shows too, as a pause that ends late. */
  constructor(probe: () => Promise<unknown>) {
    this.#watch(probe);
  }

  /** Those that have ended since `start`. */
  since(start: number): Stall[] {
    return this.#stalls.filter(({ to }) => to > start);
  }

  /** As `since`, with the one under way. Only for a probe that is sure to be answered. */
  soFar(start: number): Stall[] {
    const open = { from: this.#due, to: Date.now() };
    return [...this.since(start), ...(open.to - open.from > LATE_MS ? [open] : [])];
  }

  stop(): void {
    this.#stopped = true;
  }

  async #watch(probe: () => Promise<unknown>) {
    for (;;) {
      this.#due = Date.now() + PROBE_EVERY_MS;
      await sleep(PROBE_EVERY_MS, undefined, { ref: false });
      if (this.#stopped) return;
      await probe().catch(() => {});
      const stall = { from: this.#due, to: Date.now() };
      if (stall.to - stall.from > LATE_MS) this.#stalls.push(stall);
    }
  }
}

/** Two watches may have seen the same stall, which is to count once. */
export function merged(stalls: Stall[]): Stall[] {
  const all: Stall[] = [];
  for (const stall of stalls.toSorted((a, b) => a.from - b.from)) {
    const last = all.at(-1);
    if (!last || stall.from > last.to) all.push({ ...stall });
    else Object.assign(last, { to: Math.max(last.to, stall.to), hint: last.hint && stall.hint });
  }
  return all;
}
