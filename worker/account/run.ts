import type { Facts } from "../../core/facts.ts";
import { COPIES, weightOf } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import type { Problem } from "../../core/problem.ts";
import type { Verdict } from "../../core/verdict.ts";
import { watchForMistakes } from "../mistakes/index.ts";
import type { Watcher } from "../mistakes/watcher.ts";
import { type Incoming, isOnChannel } from "../protocol/incoming.ts";
import { History } from "../record/history.ts";
import { identityOf } from "../record/identity.ts";
import { Tally } from "../record/tally.ts";
import { type Firing, fire, type Subject } from "../script/match.ts";
import type { Arming } from "../script/schema.ts";
import { ALWAYS_ON_RULES } from "../server/fixtures.ts";
import { Reports } from "../server/reports.ts";
import type { Store } from "../store.ts";
import { type RunStateOfFormat1, upgradeState } from "../upgrade.ts";
import type { Credential } from "./credentials.ts";
import { runEnded } from "./refusals.ts";
import { assembleServer, type RunServer, type RunServices } from "./run-server.ts";
import { freshState, type RunState } from "./run-state.ts";

export interface RunNames {
  label: string | null;
  /** Absent from a run of format 1. */
  group?: string | null;
}

/** The part of a run that never changes. It can be large, so it is stored apart from the state. */
export interface RunDefinition extends Arming, RunNames {
  id: string;
  createdAt: number;
}

/** What a run knows of a request that is under way. */
export interface OpenRequest {
  readonly seq: number;
  readonly credential: Credential;
  readonly incoming: Incoming;
  readonly streaming: boolean;
  /** Its response is over, and the user's server is kept at work for a client that may come back. */
  readonly suspended: boolean;
  /** It has put a question, and waits for another request to answer that. */
  readonly asking: boolean;
  /** The `seq` of the request whose stream it has resumed. */
  readonly resumes: number | undefined;
  /** It is a call whose tool has not run, and still could. */
  readonly mayExecute: boolean;
  /** Its client has left, and its work goes on. */
  readonly abandoned: boolean;
  /** About how many bytes of memory it holds. */
  readonly weight: number;
  /** Its client has sent a cancellation for it. */
  cancel(): void;
  /** Ends it for a reason of ours. */
  stop(reason: Problem): void;
}

/** One arming of a script: its counters, its healthy server, and its requests that are open. */
export class Run {
  /** By their `seq`. */
  readonly open = new Map<number, OpenRequest>();
  /** Requests that have had their response, and are suspended or have a stream that an effect holds open. */
  readonly lingering = new Set<OpenRequest>();
  readonly tally: Tally;
  /** About how many bytes of memory its script takes, once that has been compiled. */
  readonly weight: number;
  /** When a 429 was last recorded. */
  throttledAt = 0;
  readonly #saved: Store<RunState | RunStateOfFormat1>;
  readonly #state: RunState;
  #unloaded = false;
  #saving: Promise<void> | undefined;
  #server: RunServer | undefined;
  #history: History | undefined;
  #watcher: Required<Watcher> | undefined;

  constructor(
    readonly definition: RunDefinition,
    private readonly store: Store,
    readonly services: RunServices,
  ) {
    this.weight = COPIES * weightOf(definition.script);
    this.#saved = store.within("state");
    const stored = this.#saved.get("") ?? freshState(definition.createdAt);
    this.#state = stored.format ? stored : upgradeState(stored, definition.script);
    this.tally = new Tally(this.#state.tally);
  }

  /** Of the run that has this store, without loading it. Undefined if it has had no request. */
  static lastRequestAt(store: Store): number | undefined {
    return store.within<RunState>("state").get("")?.lastRequestAt;
  }

  get id(): string {
    return this.definition.id;
  }

  get expiresAt(): number {
    return this.#state.lastRequestAt + limits.retentionMs;
  }

  get endedAt(): number | null {
    return this.#state.endedAt;
  }

  get ended(): boolean {
    return this.endedAt !== null;
  }

  get hasUpstream(): boolean {
    return this.definition.script.server?.upstream === true;
  }

  get facts(): Facts {
    const open = [...this.open.values()];
    const isStream = (it: OpenRequest) =>
      it.streaming && !it.suspended && !isOnChannel(it.incoming);
    return {
      ...this.tally.facts,
      dueExecutions: open.filter(({ mayExecute }) => mayExecute).length,
      openStreams: this.requests.filter(isStream).length,
    };
  }

  get reports(): Reports {
    return new Reports(this.store);
  }

  get verdict(): Verdict | null {
    return this.store.within<Verdict>("verdict").get("") ?? null;
  }

  set verdict(verdict: Verdict) {
    this.store.within<Verdict>("verdict").put("", verdict);
  }

  get requests(): OpenRequest[] {
    return [...this.open.values(), ...this.lingering];
  }

  /** How many of the account's places for open requests it takes. */
  get load(): number {
    return this.open.size + this.lingering.size;
  }

  /** How often each of the script's own rules has matched and fired. */
  get ruleCounts(): { matched: number; fired: number }[] {
    return (this.definition.script.rules ?? []).map((_, index) => {
      const counter = this.#state.rules[ALWAYS_ON_RULES.length + index];
      return { matched: counter?.matches ?? 0, fired: counter?.fired ?? 0 };
    });
  }

  /** Puts the server together on first use: a run that is only listed needs none. */
  server(): RunServer {
    this.#server ??= assembleServer(this.definition, this.#state.server, this.store, this.services);
    return this.#server;
  }

  /** Loads the history on first use, for the same reason. */
  history(): History {
    this.#history ??= new History(
      this.store.within("failure"),
      this.#state.tally.waits,
      this.tally,
      (incoming) => {
        const identity = identityOf(incoming, this.server().healthy.ignoredIn(incoming));
        return this.services.sealer.digest("retry", this.id + identity, 16);
      },
    );
    return this.#history;
  }

  /** Sets up the watch for mistakes on first use, which must be before a request is counted. */
  watcher(): Required<Watcher> {
    this.#watcher ??= watchForMistakes({
      script: this.definition.script,
      authority: this.server().authority,
      fromStart: this.#state.tally.facts.requests === 0,
      hash: this.history().hash,
    });
    return this.#watcher;
  }

  /** Advances the rules that match a request, and gives the effects of those that fire. */
  fire(subject: Subject): Firing[] {
    const firings = fire(this.server().script, this.#state.rules, subject, Date.now());
    return this.hasUpstream ? firings.filter(({ alwaysOn }) => !alwaysOn) : firings;
  }

  /** A request has arrived, which puts off the expiry of a live run. */
  touch(at: number): void {
    if (!this.ended) this.#state.lastRequestAt = at;
  }

  save(): void {
    if (this.#unloaded) return;
    this.#saved.put("", this.#state);
    this.#history?.failures.save();
  }

  /** As `save`, but once for all the requests that settle together. It is part of their commit. */
  saveSoon(): Promise<void> {
    this.#saving ??= Promise.resolve().then(() => {
      this.#saving = undefined;
      this.save();
    });
    return this.#saving;
  }

  /** Work can outlast its request, and must not then overwrite the state of a newer copy. */
  unload(): void {
    this.#unloaded = true;
  }

  /** Takes no more requests. Calls under way may finish, since cutting them would be a fault. */
  retire(): void {
    this.#state.endedAt ??= Date.now();
    this.save();
    this.#server?.healthy.listeners.endAll();
    // The answer to a question would be a further request, so it can no longer come.
    for (const request of this.requests) if (request.asking) request.stop(runEnded());
  }

  stopRequests(reason: Problem): void {
    for (const request of this.requests) request.stop(reason);
  }
}
