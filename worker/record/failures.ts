import type { RequestId } from "../protocol/incoming.ts";
import { numberKey, type Store } from "../store.ts";
import type { Sender } from "./sender.ts";

/** Past this many, the oldest is forgotten, and the run's count of retries becomes inexact. */
const FAILURES_KEPT = 2000;

/** A call and its retries share one of these, so that whichever runs second is the repeat. */
export interface Chain {
  ran: boolean;
}

/** A request that failed or was given up on, and that the client may yet come back to. */
export interface Failure {
  seq: number;
  id: RequestId | null;
  sender: Sender;
  arrivedAt: number;
  failedAt: number;
  /** A keyed hash of its identity, which says nothing of its arguments. */
  hash: string;
  chain: Chain;
  /**
   * What the same request would be if it came again: a retry; a retry even as a later leg of a
   * round trip, since this was one; the next leg of a retry; or nothing, since it has come again.
   */
  next: "retry" | "retry_leg" | "leg" | null;
  /** It got no answer that its client could use, so a cancellation may still name it. */
  unanswered: boolean;
}

/** A run's failures. Each is a record of its own, so that a request writes only what it changes. */
export class Failures {
  /** Oldest first. */
  readonly #all = new Set<Failure>();
  readonly #unsaved = new Set<Failure>();

  constructor(
    private readonly store: Store<Failure>,
    private readonly forgotRetry: () => void,
  ) {
    for (const [, failure] of store.list()) this.#all.add(failure);
  }

  get size(): number {
    return this.#all.size;
  }

  add(failure: Failure): void {
    this.#all.add(failure);
    this.#unsaved.add(failure);
    const [oldest] = this.#all;
    if (!oldest || this.#all.size <= FAILURES_KEPT) return;
    if (oldest.next !== null) this.forgotRetry();
    this.update(oldest, { next: null, unanswered: false });
  }

  values(): IteratorObject<Failure> {
    return this.#all.values();
  }

  /** A failure that nothing can come back to any more is dropped. */
  update(failure: Failure, change: Partial<Failure> = {}): void {
    if (!this.#all.has(failure)) return;
    Object.assign(failure, change);
    if (failure.next === null && !failure.unanswered) this.#all.delete(failure);
    this.#unsaved.add(failure);
  }

  /**
   * Stores what has changed. The run does so with its counters: a retry is then never half noted,
   * and its arrival costs no commit of its own.
   */
  save(): void {
    for (const failure of this.#unsaved) {
      const key = numberKey(failure.seq);
      if (this.#all.has(failure)) this.store.put(key, failure);
      else this.store.delete(key);
    }
    this.#unsaved.clear();
  }
}
