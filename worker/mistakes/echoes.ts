import { asObject, asString } from "../../core/json.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { streamOf } from "../protocol/sse.ts";
import { TIMER_SLACK_MS } from "../record/waits.ts";
import { hasGenerated } from "../script/generated.ts";
import { type Answered, type RunView, remember, type Watched, type Watcher } from "./watcher.ts";

const KEPT = 1000;
const LONGEST = 512;
const RETRY_FIELD_SINCE = "2025-11-25";

/** An `input_required` result that a client has been given. */
interface Leg {
  id: Incoming["id"];
  /** Of the request that it answered. */
  hash: string;
  questions: string[];
  /** Several results had this state, so there is no telling which one is continued. */
  shared: boolean;
}

/** What a client is given to come back with: a cursor, a round trip's state, a stream's `retry`. */
export class EchoWatcher implements Watcher {
  /** The sessions that each cursor was given to. */
  readonly #cursors = new Map<string, Set<string | undefined>>();
  readonly #legs = new Map<string, Leg>();
  /** When each stream may be resumed. */
  readonly #resumable = new Map<string, number>();

  constructor(
    private readonly run: RunView,
    private readonly hash: (incoming: Incoming) => string,
  ) {}

  arrived(request: Watched): void {
    const { incoming, session, mistakes, ownUrl } = request;
    const knowsAll = ownUrl && this.run.complete;
    const cursor = asString(incoming.params.cursor);
    if (cursor !== null && incoming.method?.endsWith("/list") && knowsAll) {
      const holders = this.#cursors.get(cursor);
      if (!holders || (session && !holders.has(session.id))) mistakes.add("invented_cursor");
    }
    if (incoming.followUp) this.#continued(request, knowsAll);
    if (incoming.kind === "resume" && (session?.revision ?? "") >= RETRY_FIELD_SINCE) {
      const stream = streamOf(incoming.headers.get("last-event-id") ?? "");
      if (Date.now() < (this.#resumable.get(stream) ?? 0) - TIMER_SLACK_MS)
        mistakes.add("early_resume");
    }
  }

  answered(
    { incoming, session }: Watched,
    { outcome, response, delivery, hungUp }: Answered,
  ): void {
    const { nextCursor, requestState, inputRequests } = asObject(response.result);
    if (typeof nextCursor === "string") {
      const holders = this.#cursors.get(nextCursor) ?? new Set();
      this.#keep(this.#cursors, nextCursor, holders.add(session?.id));
    }
    if (outcome === "input_required" && typeof requestState === "string") {
      this.#keep(this.#legs, requestState, {
        id: incoming.id,
        hash: this.hash(incoming),
        questions: Object.keys(asObject(inputRequests)),
        shared: this.#legs.has(requestState),
      });
    }
    // The wait is for a stream that the server closed. The client may leave one when it likes.
    const { retry } = delivery;
    if (retry && !hungUp) remember(this.#resumable, retry.stream, Date.now() + retry.ms, KEPT);
  }

  #continued({ incoming, mistakes }: Watched, knowsAll: boolean) {
    const state = asString(incoming.params.requestState);
    const leg = state === null ? undefined : this.#legs.get(state);
    if (!leg) {
      const hash = this.hash(incoming);
      const dropped = state === null && this.#legs.values().some((given) => given.hash === hash);
      if (dropped || (state !== null && knowsAll)) mistakes.add("wrong_state");
      return;
    }
    if (leg.shared) return;
    if (leg.hash !== this.hash(incoming)) mistakes.add("wrong_state");
    if (leg.id === incoming.id) mistakes.add("same_id_on_next_leg");
    const answers = asObject(incoming.params.inputResponses);
    if (leg.questions.some((key) => !Object.hasOwn(answers, key))) mistakes.add("unanswered_input");
  }

  /** What is not kept, or goes out as other text than it has here, could be taken for invented. */
  #keep<V>(map: Map<string, V>, key: string, value: V) {
    if (key.length > LONGEST || hasGenerated(key) || remember(map, key, value, KEPT)) {
      this.run.complete = false;
    }
  }
}
