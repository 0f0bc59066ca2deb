import { limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import type { Answer, Delivery } from "../protocol/answer.ts";
import { type Incoming, isListening } from "../protocol/incoming.ts";
import type { OAuthEndpoint } from "../protocol/oauth-endpoints.ts";
import type { Host } from "../script/effect.ts";
import { Cut } from "../script/effects/cut.ts";
import { type Firing, fire } from "../script/match.ts";
import { type Passage, respond } from "../script/pipeline.ts";
import type { Values } from "../script/template.ts";
import type { Session } from "../server/sessions.ts";
import type { Visit } from "../server/visit.ts";
import type { Credential } from "./credentials.ts";
import { type Recorder, Recording } from "./recording.ts";
import { outOfTime } from "./refusals.ts";
import type { Run } from "./run.ts";

/** A request that a run is to serve. */
export interface Arrival {
  incoming: Incoming;
  credential: Credential;
  /** The run's URL, as this client knows it. */
  url: string;
  moved: boolean;
  endpoint: OAuthEndpoint | undefined;
  /** Aborts when the client disconnects. */
  signal: AbortSignal;
}

/** A wait of exactly the limit is allowed, and gets its answer. */
const DEADLINE_SLACK_MS = 1000;
const NOTHING: Delivery = { status: null, headers: {}, listening: false };

/**
 * One request and its response. All that must be exact, the call's number and the rules'
 * counters, is decided in the constructor, where no other request can come between.
 */
export class Exchange implements Passage, Visit {
  readonly incoming: Incoming;
  readonly values: Values;
  firings: Firing[];
  readonly session: Session | undefined;
  readonly recording: Recording;
  #controls: Record<"work" | "wire", AbortController> | undefined;
  #deadline: ReturnType<typeof setTimeout> | null = null;
  /** What has been sent of a streamed response. */
  #started: Delivery | undefined;
  #resumable = false;
  #gone = false;
  #injected = 0;
  #asked = false;

  constructor(
    private readonly run: Run,
    recorder: Recorder,
    readonly arrival: Arrival,
  ) {
    const { incoming, url, moved } = arrival;
    this.incoming = incoming;
    this.session = run.server.sessions.find(incoming);
    // A request that OAuth turns away has not reached the server, so nothing counts it.
    const admitted = !this.#challenge();
    const subject = { incoming, moved, scopes: run.authority?.scopesOf(incoming) ?? [] };
    this.values = { incoming, url, invocation: admitted ? run.server.number(incoming) : 0 };
    this.firings = admitted ? fire(run.script, run.state.rules, subject, Date.now()) : [];
    this.recording = new Recording(run, recorder, incoming, {
      faults: this.firings,
      client: this.session?.client ?? null,
    });
    run.open.add(this);
  }

  async serve(): Promise<Response> {
    try {
      return await respond(this);
    } catch (error) {
      if (error instanceof Problem) return this.recording.refuse(error);
      this.settled(NOTHING);
      throw error;
    } finally {
      if (!this.#started) this.closed(false);
    }
  }

  get streaming(): boolean {
    return this.#started !== undefined;
  }

  /** It has put a question on its own stream, which another request must answer. */
  get asking(): boolean {
    return this.#asked && this.incoming.era === "legacy";
  }

  get ask() {
    return this.firings.find(({ ask }) => ask)?.ask;
  }

  get work(): AbortSignal {
    return this.#watch().work.signal;
  }

  get wire(): AbortSignal {
    return this.#watch().wire.signal;
  }

  get host(): Host {
    const { server, authority, state } = this.run;
    return {
      change: (change) =>
        change.what === "expire_tokens"
          ? authority?.grants.expireAccessTokens()
          : server.change(change),
      broadcast: (news) => server.listeners.broadcast(news),
      expectReply: (...reply) => server.expectReply(this, ...reply),
      countInjected: () => {
        if (this.#injected >= limits.injectedMessages) return false;
        this.#injected += 1;
        state.tally.facts.injected += 1;
        return true;
      },
    };
  }

  async healthy(body: unknown): Promise<Answer> {
    const { authority, server } = this.run;
    const { endpoint, incoming, url } = this.arrival;
    if (authority && endpoint) {
      const authorized = () => this.note("authorization");
      return authority.answer({ endpoint, incoming, url, authorized }, body);
    }
    return this.#challenge() ?? server.answer(this, body);
  }

  withdraw(firings: Firing[]): void {
    if (firings.length === 0) return;
    this.firings = this.firings.filter((firing) => !firings.includes(firing));
    this.recording.amend(this.firings);
  }

  prepareStream(answer: Answer): Answer {
    const sessionId = this.session?.id;
    if (!sessionId || answer.status !== 200) return answer;
    this.#resumable = !answer.listening;
    return this.run.services.replays.track(answer, this.incoming, sessionId);
  }

  note(event: Parameters<Recording["note"]>[0]): void {
    this.#asked ||= event === "question";
    this.recording.note(event);
  }

  started(delivery: Delivery): void {
    this.#started = delivery;
    this.recording.start(delivery);
  }

  settled(delivery: Delivery): void {
    this.run.open.delete(this);
    this.recording.settle(this.#gone ? (this.#started ?? NOTHING) : delivery);
  }

  closed(byClient: boolean): void {
    if (byClient) this.#disconnect();
    const unfinished = !this.recording.settled;
    this.settled(this.#started ?? NOTHING);
    clearTimeout(this.#deadline);
    this.#controls?.wire.abort(new Cut("end"));
    // The client of a session may come back for the rest, so the work is left where it is.
    if (this.#resumable && unfinished) this.run.services.replays.awaitResumption();
    else this.#controls?.work.abort(new Cut("end"));
  }

  /** The client has sent `notifications/cancelled`. */
  cancel(): void {
    if (!isListening(this.incoming)) this.recording.cancel();
    if (!this.#ignoresCancel) this.#abort(new Cut("end"));
  }

  /** Ends the exchange for a reason of ours. A listening stream owes nothing, and ends cleanly. */
  stop(reason: Problem): void {
    this.#abort(this.#started?.listening ? new Cut("end") : reason);
  }

  get #ignoresCancel(): boolean {
    return this.firings.some(({ ignoreCancel }) => ignoreCancel);
  }

  #challenge(): Answer | undefined {
    const { endpoint, incoming, url } = this.arrival;
    return endpoint ? undefined : this.run.authority?.challenge(incoming, url);
  }

  #abort(reason: Error) {
    const { work, wire } = this.#watch();
    work.abort(reason);
    wire.abort(reason);
  }

  #disconnect() {
    if (this.#gone || this.recording.settled) return;
    this.#gone = true;
    if (!isListening(this.incoming) && !this.#started?.listening) this.recording.cancel();
    const cut = new Cut(this.#started ? "end" : "abort");
    if (this.#ignoresCancel || this.#resumable) this.#watch().wire.abort(cut);
    else this.#abort(cut);
  }

  /**
   * Nothing stalls without a signal to stop it. So the first demand for one is when the row is
   * stored as pending and the clock starts, and a plain healthy request pays for none of it.
   */
  #watch() {
    if (this.#controls) return this.#controls;
    this.#controls = { work: new AbortController(), wire: new AbortController() };
    this.recording.hold();
    this.#deadline = setTimeout(
      () => this.stop(outOfTime()),
      limits.exchangeMs + DEADLINE_SLACK_MS,
    );
    const { signal } = this.arrival;
    if (signal.aborted) this.#disconnect();
    else signal.addEventListener("abort", () => this.#disconnect());
    return this.#controls;
  }
}
