import { COPIES } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import type { Problem } from "../../core/problem.ts";
import type { Credential } from "../account/credentials.ts";
import { LIGHT_BYTES, reserveMemory } from "../account/memory-budget.ts";
import { answerTooLarge, outOfTime } from "../account/refusals.ts";
import type { OpenRequest, Run } from "../account/run.ts";
import type { Delivery } from "../protocol/answer.ts";
import { Cut } from "../protocol/cut.ts";
import { type Incoming, isListening, opensChannel } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import type { Firing } from "../script/match.ts";
import type { CallContext, CallEvent } from "../script/responder.ts";
import type { Values } from "../script/template.ts";
import { offChannel } from "../transport/channel-layer.ts";
import type { Recipient } from "../transport/recipient.ts";
import { applyCancellation } from "./cancellation.ts";
import type { Recorder } from "./live-row.ts";
import { Recording } from "./recording.ts";

/** A request that a run is to serve. */
export interface Arrival {
  incoming: Incoming;
  credential: Credential;
  /** The run's URL, as this client knows it. */
  url: string;
  moved: boolean;
  /** About how many bytes of memory its body takes. */
  weight: number;
}

/** What an exchange has only once it has begun to stall. */
interface Stall {
  /** Stops the tool and the effects. */
  work: AbortController;
  /** Stops the response's bytes. */
  writing: AbortController;
  deadline: ReturnType<typeof setTimeout>;
}

/** A wait of exactly the limit is allowed, and gets its answer. */
const DEADLINE_SLACK_MS = 1000;
const NOTHING: Delivery = { status: null, headers: {}, listening: false };

/**
 * The life of one request: it numbers, times and records it. All that must be exact, the call's
 * number and the rules' counters, is decided in the constructor, where no other request can come
 * between. docs/architecture.md has a diagram of its states.
 */
export class Exchange implements OpenRequest, Recipient {
  readonly seq: number;
  readonly incoming: Incoming;
  readonly credential: Credential;
  readonly session: Session | undefined;
  readonly values: Values;
  readonly firings: Firing[];
  readonly recording: Recording;
  readonly #weights: { body: number; answer: number };
  #stall: Stall | undefined;
  /** What has been sent of a streamed response. */
  #streamed: Delivery | undefined;
  #asked = false;
  #inMessage = false;
  /** How many pieces of work elsewhere it is kept for. */
  #kept = 0;
  #suspended = false;

  constructor(
    private readonly run: Run,
    private readonly account: Recorder & { runs: { loaded: Run[] } },
    { incoming, credential, url, moved, weight }: Arrival,
  ) {
    const { healthy, authority, script, issuerKey } = run.server();
    this.incoming = incoming;
    this.credential = credential;
    this.#weights = { body: weight, answer: 0 };
    // A request that OAuth or the transport turns away has not reached the server. It gets no
    // number, and only a rule with `auth` sees it.
    const { scopes = [], lacks } = (incoming.kind !== "oauth" && authority?.admit(incoming)) || {};
    const admitted = !lacks && !offChannel(incoming, script.setup);
    const auth = lacks === "scope" ? undefined : lacks;
    this.values = { incoming, url, issuerKey, invocation: admitted ? healthy.number(incoming) : 0 };
    this.firings = admitted || auth ? run.fire({ incoming, moved, scopes, auth }) : [];
    this.recording = new Recording(run, account, { incoming, credential }, this.firings);
    this.session = this.recording.session;
    this.seq = this.recording.row.seq;
    run.open.set(this.seq, this);
  }

  get streaming(): boolean {
    return this.#streamed !== undefined;
  }

  get listening(): boolean {
    return isListening(this.incoming) || opensChannel(this.incoming);
  }

  get resumes(): number | undefined {
    return this.#streamed?.resumes?.seq;
  }

  get suspended(): boolean {
    return this.#suspended;
  }

  get asking(): boolean {
    return this.#asked && (this.incoming.era === "legacy" || this.#suspended);
  }

  get abandoned(): boolean {
    return this.recording.trace.clientGone && !this.#stall?.work.signal.aborted;
  }

  get weight(): number {
    return this.#weights.body + this.#weights.answer;
  }

  get mayExecute(): boolean {
    const { method, executed } = this.recording.row;
    return method === "tools/call" && !executed && (!this.streaming || this.asking);
  }

  /**
   * The request is about to wait for something. Gives the signal that ends the wait. A request
   * that never waits is spared a pending row, a timer and a watch on its client.
   */
  stall(): AbortSignal {
    const { work, writing } = this.#beginStall();
    if (this.streaming && this.recording.settled && !writing.signal.aborted)
      this.run.lingering.add(this);
    return work.signal;
  }

  /** What the upstream and the effects are given of it. */
  context(): CallContext {
    return {
      values: this.values,
      stall: () => this.stall(),
      holds: (bytes) => this.#holds(COPIES * bytes),
      keep: () => this.#keep(),
      report: (event) => this.#report(event),
      executed: (tool) => this.recording.executed(tool),
      mistake: (code) => this.recording.mistake(code),
      refuse: (problem) => {
        this.recording.refuse(problem);
        return problem.toMessage(this.incoming.id);
      },
    };
  }

  /** On a channel, a message that has begun cannot be taken back, so a cancellation waits for its end. */
  inMessage(underWay: boolean): void {
    this.#inMessage = underWay;
    if (this.recording.row.cancelled) this.#stopForCancel();
  }

  beginStream(delivery: Delivery): AbortSignal {
    const { signal } = this.#beginStall().writing;
    signal.throwIfAborted();
    this.#streamed = delivery;
    this.recording.start(delivery);
    return signal;
  }

  settle(delivery: Delivery): void {
    if (!this.run.open.delete(this.seq)) return;
    this.recording.settle(this.recording.trace.clientGone ? (this.#streamed ?? NOTHING) : delivery);
    const { row, trace } = this.recording;
    if (row.method === "notifications/cancelled" && row.outcome === "accepted") {
      applyCancellation(this.run, this.account.outbox, this.incoming, trace.sender);
    }
  }

  close(byClient: boolean): void {
    if (byClient) this.#hangUp();
    // The client of a session may come back for the rest, so its work is left where it is.
    const resumable = this.#streamed?.resumable && !this.recording.settled;
    try {
      this.settle(this.#streamed ?? NOTHING);
    } finally {
      const awaitsLeg = this.#asked && this.incoming.era === "modern";
      this.#suspended = this.#kept > 0 && (resumable || awaitsLeg);
      if (this.#suspended) this.run.lingering.add(this);
      else this.#vacate();
      this.#stall?.writing.abort(new Cut("end"));
      if (!resumable && !this.#suspended) this.#stall?.work.abort(new Cut("end"));
    }
  }

  cancel(): void {
    if (!this.#suspended) this.recording.cancelled();
    this.#stopForCancel();
  }

  /** A listening stream owes nothing, so it ends cleanly whatever the reason. */
  stop(reason: Problem): void {
    this.#abort(this.#streamed?.listening ? new Cut("end") : reason);
  }

  get #ignoresCancel(): boolean {
    return this.firings.some(({ ignoreCancel }) => ignoreCancel);
  }

  #stopForCancel() {
    if (!this.#ignoresCancel && !this.#inMessage) this.#abort(new Cut("end"));
  }

  /** Its messages leave one by one, so it is the largest that counts. */
  #holds(bytes: number) {
    if (bytes <= this.#weights.answer) return;
    if (bytes > LIGHT_BYTES) {
      const claim = { run: this.run, places: 0, bytes, own: this.weight } as const;
      if (reserveMemory(this.account.runs.loaded, claim)) throw answerTooLarge();
    }
    this.#weights.answer = bytes;
  }

  #keep() {
    this.#kept += 1;
    return () => {
      this.#kept -= 1;
      if (this.#kept === 0 && this.#suspended) this.#vacate();
    };
  }

  #vacate() {
    this.run.lingering.delete(this);
    clearTimeout(this.#stall?.deadline ?? null);
  }

  #report(event: CallEvent) {
    this.#asked ||= event === "question";
    this.recording.note(event);
  }

  #abort(reason: Error) {
    const { work, writing } = this.#beginStall();
    work.abort(reason);
    writing.abort(reason);
  }

  #hangUp() {
    if (this.recording.trace.clientGone || this.recording.settled) return;
    this.recording.hungUp(this.#streamed?.listening ?? false);
    const cut = new Cut(this.#streamed ? "end" : "abort");
    const carriesOn = this.#ignoresCancel && !this.incoming.connection;
    if (carriesOn || this.#streamed?.resumable) this.#stall?.writing.abort(cut);
    else this.#abort(cut);
  }

  #beginStall(): Stall {
    if (this.#stall) return this.#stall;
    const lifetime = opensChannel(this.incoming) ? limits.channelMs : limits.exchangeMs;
    this.#stall = {
      work: new AbortController(),
      writing: new AbortController(),
      deadline: setTimeout(() => this.stop(outOfTime()), lifetime + DEADLINE_SLACK_MS),
    };
    this.recording.hold();
    // The client of a channel hangs up by closing that, and not the POST that brought its message.
    if (this.incoming.connection && !opensChannel(this.incoming)) return this.#stall;
    const { signal } = this.incoming.request;
    if (signal.aborted) this.#hangUp();
    else signal.addEventListener("abort", () => this.#hangUp());
    return this.#stall;
  }
}
