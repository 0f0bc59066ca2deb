import { limits } from "../limits.ts";
import type { Incoming, RequestId } from "../protocol/incoming.ts";
import type { Store } from "../store.ts";
import { RETRY_FACTS } from "./facts.ts";
import { type Failure, Failures } from "./failures.ts";
import { Reconnects } from "./reconnects.ts";
import { mayShareIds, type Sender } from "./sender.ts";
import type { Tally } from "./tally.ts";
import { type Wait, Waits } from "./waits.ts";

/** For this long after its answer, a request may be the one that a cancellation means. */
const LATE_NOTICE_MS = 10_000;

/** A request that a cancellation may name. */
export interface Named {
  seq: number;
  id: RequestId | null;
  sender: Sender;
  listening: boolean;
}

/** What a cancellation turned out to mean. */
export type Meant =
  { state: "open" | "answered"; request: Named } | { state: "unanswered"; request: Failure };

/** What a run remembers of earlier requests, so that it can tell what a later one means. */
export class History {
  readonly failures: Failures;
  readonly waits: Waits;
  readonly reconnects = new Reconnects();
  readonly #open = new Set<Named>();
  /** Oldest first. It looks back only seconds, so it is not stored. */
  readonly #answered: { request: Named; at: number }[] = [];

  constructor(
    store: Store<Failure>,
    waits: Wait[],
    tally: Tally,
    /** A keyed hash of what makes a request the same as another. */
    readonly hash: (incoming: Incoming) => string,
  ) {
    this.failures = new Failures(store, () => tally.markInexact(...RETRY_FACTS));
    this.waits = new Waits(waits);
  }

  opened(request: Named): void {
    this.#open.add(request);
  }

  /** One that got no answer is among the failures, or has had its cancellation. */
  closed(request: Named, answered: boolean): void {
    this.#open.delete(request);
    const at = Date.now();
    while ((this.#answered[0]?.at ?? at) < at - LATE_NOTICE_MS) this.#answered.shift();
    if (answered) this.#answered.push({ request, at });
  }

  /**
   * The request that a cancellation names, if it can only be one. Clients without a session count
   * their ids from the same start, and cutting one's call for another would be a fault of ours.
   */
  meantBy(id: RequestId, sender: Sender): Meant | undefined {
    const now = Date.now();
    const fits = (request: Pick<Named, "id" | "sender">) =>
      request.id === id && mayShareIds(request.sender, sender);
    const candidates: Meant[] = [];
    for (const { request, at } of this.#answered) {
      if (fits(request) && now - at <= LATE_NOTICE_MS)
        candidates.push({ state: "answered", request });
    }
    for (const request of this.failures.values()) {
      const recent = now - request.failedAt <= limits.exchangeMs;
      if (request.unanswered && recent && fits(request))
        candidates.push({ state: "unanswered", request });
    }
    for (const request of this.#open)
      if (fits(request)) candidates.push({ state: "open", request });

    // A session is one client, which means the newest request that it gave this id.
    if (sender.session !== null)
      return candidates.sort((a, b) => a.request.seq - b.request.seq).at(-1);
    const unclear = candidates.length > 1 && candidates.some(({ state }) => state !== "answered");
    return unclear ? undefined : candidates[0];
  }
}
