import { within } from "../sleep.ts";

/** Joins a request that is waiting to a later one that has what it waits for. */
export class Rendezvous<T> {
  readonly #waiting = new Set<{ key: string; deliver: (value: T) => void }>();

  /** Gives undefined if `timeoutMs` pass first. */
  wait(key: string, timeoutMs: number, signal: AbortSignal): Promise<T | undefined> {
    return within<T>(timeoutMs, signal, (deliver) => {
      const waiter = { key, deliver };
      this.#waiting.add(waiter);
      return () => this.#waiting.delete(waiter);
    });
  }

  /** Hands `value` to whoever has waited longest for `key`, and says whether anyone had. */
  deliver(key: string, value: T): boolean {
    const waiter = this.#waiting.values().find((waiter) => waiter.key === key);
    waiter?.deliver(value);
    return waiter !== undefined;
  }
}
