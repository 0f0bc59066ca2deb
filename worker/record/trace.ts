import type { Outcome } from "../../core/observation.ts";
import type { Delivery } from "../protocol/answer.ts";
import { bearerOf } from "../protocol/bearer.ts";
import { type Incoming, isListening } from "../protocol/incoming.ts";
import type { Chain, Failure } from "./failures.ts";
import type { History, Named } from "./history.ts";
import type { Burst } from "./reconnects.ts";
import { recordedId } from "./redact.ts";
import { mayBeSame, mayShareConnection, type Sender } from "./sender.ts";
import type { Tally } from "./tally.ts";
import { endOfWait } from "./waits.ts";

const SUCCESSES = new Set<Outcome>(["result", "accepted", "input_required"]);
/** The client has nothing that it can take for an answer, and may still be waiting. */
const UNANSWERED = new Set<Outcome>(["no_answer", "malformed"]);
/** These have no identity by which they could be known again. */
const UNREPEATABLE = new Set<Incoming["kind"]>(["batch", "malformed", "response"]);

/** Follows one request through its run's tally and history: what it repeats, and how it ends. */
export class Trace implements Named {
  readonly id: Named["id"];
  readonly listening: boolean;
  readonly method: string | null;
  readonly arrivedAt = Date.now();
  /** The earlier request that this one repeats. */
  readonly retry: { of: number; gapMs: number } | undefined;
  /** It came inside a `Retry-After` that its client had been given. */
  readonly early: boolean;
  readonly #chain: Chain;
  /** It is a retry, or a later leg of one. */
  readonly #repeats: boolean;
  readonly #burst: Burst | undefined;
  #hash: string | undefined;
  #failure: Failure | undefined;
  #hungUp = false;
  #noticed = false;
  #faulted = false;
  #scripted = false;

  constructor(
    private readonly tally: Tally,
    private readonly history: History,
    readonly seq: number,
    private readonly incoming: Incoming,
    readonly sender: Sender,
  ) {
    this.id = incoming.kind === "request" ? recordedId(incoming.id) : null;
    this.listening = isListening(incoming);
    this.method = incoming.method ?? incoming.httpMethod;
    tally.arrival(incoming, sender);
    history.opened(this, incoming);

    const earlier = this.#findEarlier();
    this.#chain = earlier?.chain ?? { ran: false };
    this.#repeats = earlier !== undefined;
    if (earlier && earlier.next !== "leg") {
      this.retry = { of: earlier.seq, gapMs: this.arrivedAt - earlier.failedAt };
      tally.retry(this.retry.gapMs);
    }
    if (earlier) history.failures.update(earlier, { next: null });

    const honoured = history.waits.honouredBy(this);
    if (honoured !== undefined) tally.waited(honoured);
    this.early = honoured === false;

    if (!this.listening && incoming.kind !== "resume") return;
    this.#burst = history.reconnects.arrive(sender, this.arrivedAt);
    tally.listensInOneSecond(this.#burst.count);
  }

  get clientGone(): boolean {
    return this.#hungUp;
  }

  /** An effect has changed what the client is given, or when. */
  struck(alwaysOn: boolean): void {
    if (!this.#faulted) this.tally.fault(this.incoming, this.sender);
    if (!this.#scripted && !alwaysOn) this.tally.scriptedFault();
    this.#faulted = true;
    this.#scripted ||= !alwaysOn;
  }

  executed(tool: string): void {
    // The calls of a batch share its trace, and are no repeats of each other.
    this.tally.execution(tool, this.#chain.ran && this.incoming.kind !== "batch");
    this.#chain.ran = true;
    // A call that was given up on can run late, when failures of its chain are already stored.
    if (!this.#failure) return;
    const { failures } = this.history;
    for (const failure of failures.values())
      if (failure.chain === this.#chain) failures.update(failure);
  }

  /** The client has closed the connection. Says whether that was giving up on an answer. */
  hungUp(listening: boolean): boolean {
    this.#hungUp = true;
    if (this.listening || listening) return false;
    if (!this.#noticed) this.tally.count("hangUps");
    this.#giveUp();
    return true;
  }

  /** The client has sent a cancellation for this request while it was open. */
  noticed(): void {
    this.#noticed = true;
    if (!this.listening) this.#giveUp();
  }

  settled(outcome: Outcome, delivery: Delivery): void {
    const { history } = this;
    // A response that came twice is malformed, but has come.
    const succeeded = SUCCESSES.has(outcome) || delivery.repeated === true;
    const failed = !succeeded && !this.#isDirection(delivery);
    const unanswered = !succeeded && UNANSWERED.has(outcome) && !this.listening;
    history.closed(this, this.id !== null && !unanswered && !this.#noticed);

    const awaitsNotice = this.id !== null && unanswered && !this.#noticed;
    const leftByClient = this.#hungUp || this.#noticed;
    if (this.#failure) history.failures.update(this.#failure, { unanswered: awaitsNotice });
    else if (failed && !(this.listening && leftByClient)) this.#remember("retry", awaitsNotice);
    else if (outcome === "input_required" && this.#repeats) this.#remember("leg", false);

    if (delivery.resumes && !unanswered) this.#resumed(delivery.resumes.seq, !succeeded);
    const until = endOfWait(delivery.headers["retry-after"], Date.now());
    if (until !== undefined && outcome !== "result")
      history.waits.ask(this, until, this.incoming.kind === "request" && !this.listening);
    const lost = delivery.listening || failed || unanswered;
    if (this.#burst && lost && !leftByClient) history.reconnects.lost(this.sender, this.#burst);
  }

  #findEarlier(): Failure | undefined {
    const { failures } = this.history;
    if (failures.size === 0 || UNREPEATABLE.has(this.incoming.kind)) return undefined;
    const hash = this.#identify();
    // These have no body to tell them apart, so those of another session are no repeats.
    const isOfSession = this.listening || this.incoming.kind === "bodiless";
    const sameClient = isOfSession ? mayShareConnection : mayBeSame;
    const wanted = this.incoming.followUp ? ["retry_leg", "leg"] : ["retry", "retry_leg"];
    return failures
      .values()
      .find(
        (failure) =>
          failure.hash === hash &&
          wanted.includes(failure.next ?? "") &&
          sameClient(failure.sender, this.sender),
      );
  }

  #giveUp() {
    const now = Date.now();
    this.tally.gaveUp(now - this.arrivedAt);
    // It is still open, so until it settles a cancellation finds it there.
    if (!this.#failure) this.#remember("retry", false, now);
  }

  #remember(next: "retry" | "leg", unanswered: boolean, failedAt = Date.now()) {
    if (UNREPEATABLE.has(this.incoming.kind)) return;
    const { seq, id, sender, arrivedAt } = this;
    this.#failure = {
      seq,
      id,
      sender,
      arrivedAt,
      failedAt,
      hash: this.#identify(),
      chain: this.#chain,
      next: next === "retry" && this.incoming.followUp ? "retry_leg" : next,
      unanswered,
    };
    this.history.failures.add(this.#failure);
  }

  /** The request whose stream this one resumed has had its answer after all. */
  #resumed(seq: number, failed: boolean) {
    const { failures } = this.history;
    const original = failures.values().find((failure) => failure.seq === seq);
    if (original) failures.update(original, { unanswered: false, ...(!failed && { next: null }) });
  }

  /**
   * Some answers only tell a client where to go: a redirect, "there is no stream here", OAuth's
   * invitation to sign in, and a resumed stream that is to be resumed again. Going there is no retry.
   */
  #isDirection({ status, headers, resumes, resumable }: Delivery): boolean {
    if (resumes && resumable) return true;
    if (status !== null && status >= 300 && status < 400) return "location" in headers;
    if (this.#faulted) return false;
    return status === 405 || (status === 401 && bearerOf(this.incoming.headers) === undefined);
  }

  #identify(): string {
    this.#hash ??= this.history.hash(this.incoming);
    return this.#hash;
  }
}
