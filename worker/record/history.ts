import { RETRY_FACTS } from "../../core/facts.ts";
import { limits, MINUTE_MS } from "../../core/limits.ts";
import type { Incoming, RequestId } from "../protocol/incoming.ts";
import type { Store } from "../store.ts";
import { type Failure, Failures } from "./failures.ts";
import { Reconnects } from "./reconnects.ts";
import { mayShareConnection, type Sender } from "./sender.ts";
import type { Tally } from "./tally.ts";
import { type Wait, Waits } from "./waits.ts";

const ANSWERED_KEPT = 1000;
/** Without a session, a cancellation may mean a request for this long after its answer. */
const LATE_NOTICE_MS = MINUTE_MS;
/** And for this long, even if a client has initialized since. */
const RACING_NOTICE_MS = 1000;

/** A request that a cancellation may name. */
export interface Named {
  seq: number;
  id: RequestId | null;
  sender: Sender;
  listening: boolean;
}

/** What a cancellation turned out to mean. */
export type Meant =
  | { state: "open"; request: Named }
  | { state: "answered"; request: Named; endedAt: number }
  | { state: "unanswered"; request: Failure; endedAt: number };

/** What a run remembers of earlier requests, so that it can tell what a later one means. */
export class History {
  readonly failures: Failures;
  readonly waits: Waits;
  readonly reconnects = new Reconnects();
  readonly #open = new Set<Named>();
  /** Oldest first, and in memory only. */
  readonly #answered: Meant[] = [];
  #initializedAt = 0;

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

  opened(request: Named, { method }: Incoming): void {
    this.#open.add(request);
    if (method === "initialize") this.#initializedAt = Date.now();
  }

  /** One that got no answer is among the failures, or has had its cancellation. */
  closed(open: Named, answered: boolean): void {
    this.#open.delete(open);
    if (!answered) return;
    // A copy, since the open request holds on to its body.
    const { seq, id, sender, listening } = open;
    this.#answered.push({
      state: "answered",
      request: { seq, id, sender, listening },
      endedAt: Date.now(),
    });
    if (this.#answered.length > ANSWERED_KEPT) this.#answered.shift();
  }

  /**
   * The request that a cancellation names, if it can only be one. Clients without a session count
   * their ids from the same start, and cutting one's call for another would be a fault of ours.
   */
  meantBy(id: RequestId, sender: Sender): Meant | undefined {
    const candidates = this.#nameable()
      .filter(({ request }) => request.id === id && mayShareConnection(request.sender, sender))
      .sort((a, b) => b.request.seq - a.request.seq);
    // A session is one client, which means the newest request that it gave this id.
    if (sender.session !== null) return candidates[0];
    const likely = candidates.filter((candidate) => !this.#isPast(candidate));
    const unclear = likely.length > 1 && likely.some(({ state }) => state !== "answered");
    return unclear ? undefined : (likely[0] ?? candidates[0]);
  }

  #nameable(): Meant[] {
    const unanswered = this.failures.values().filter((failure) => failure.unanswered);
    return [
      ...this.#answered,
      ...unanswered.map(
        (request): Meant => ({ state: "unanswered", request, endedAt: request.failedAt }),
      ),
      ...this.#open.values().map((request): Meant => ({ state: "open", request })),
    ];
  }

  /** A client that is run again begins with initialize, and uses the ids of its last run. */
  #isPast(candidate: Meant): boolean {
    if (candidate.state === "open") return false;
    const age = Date.now() - candidate.endedAt;
    if (candidate.endedAt <= this.#initializedAt) return age > RACING_NOTICE_MS;
    return age > (candidate.state === "answered" ? LATE_NOTICE_MS : limits.exchangeMs);
  }
}
