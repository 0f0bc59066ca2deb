import { limits } from "../../core/limits.ts";
import type { Sealer } from "../seal.ts";
import type { Store } from "../store.ts";

/**
 * The idempotency keys that have run, each with the number of the call that ran it. A key is an
 * argument, so only a keyed hash of it is stored, and the result is made again from that number.
 */
export class IdempotencyKeys {
  readonly #invocations: Store<number>;
  /** The hashes in a ring, in which a new one takes the place of the oldest. */
  readonly #ring: Store<string>;
  readonly #total: Store<number>;

  constructor(
    store: Store,
    private readonly sealer: Sealer,
    private readonly runId: string,
  ) {
    this.#invocations = store.within("invocation");
    this.#ring = store.within("ring");
    this.#total = store.within("total");
  }

  /** Each tool has keys of its own. */
  of(toolName: string, key: unknown): IdempotencyKey {
    const hash = this.sealer.digest("idempotency", JSON.stringify([this.runId, toolName, key]));
    return {
      ranAs: () => this.#invocations.get(hash),
      spend: (invocation) => this.#add(hash, invocation),
    };
  }

  #add(hash: string, invocation: number) {
    const total = this.#total.get("") ?? 0;
    const place = String(total % limits.idempotencyKeys);
    const oldest = this.#ring.get(place);
    if (oldest) this.#invocations.delete(oldest);
    this.#ring.put(place, hash);
    this.#invocations.put(hash, invocation);
    this.#total.put("", total + 1);
  }
}

export interface IdempotencyKey {
  /** The number of the call that ran with this key, if one has. */
  ranAs(): number | undefined;
  spend(invocation: number): void;
}
