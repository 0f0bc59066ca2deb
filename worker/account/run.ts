import { limits } from "../limits.ts";
import type { Problem } from "../problem.ts";
import type { Facts } from "../record/facts.ts";
import { freshTally, type Tally } from "../record/tally.ts";
import { type Firing, fire, type RuleCounter, type Subject } from "../script/match.ts";
import type { Arming } from "../script/schema.ts";
import type { Store } from "../store.ts";
import type { Credential } from "./credentials.ts";
import { runEnded } from "./refusals.ts";
import { assembleServer, type RunMemory, type RunServer, type RunServices } from "./run-server.ts";

/** The part of a run that never changes. It can be large, so it is stored apart from the state. */
export interface RunDefinition extends Arming {
  id: string;
  label: string | null;
  createdAt: number;
}

/** Stored as one record, so that the counters always agree with each other. */
interface RunState {
  lastRequestAt: number;
  endedAt: number | null;
  rules: Record<number, RuleCounter>;
  server: RunMemory;
  tally: Tally;
}

/** What a run knows of a request that is under way. */
export interface OpenRequest {
  readonly credential: Credential;
  readonly streaming: boolean;
  /** It has put a question on its own stream, which another request must answer. */
  readonly asking: boolean;
  /** Ends it for a reason of ours. */
  stop(reason: Problem): void;
}

/** One arming of a script: its counters, its healthy server, and its requests that are open. */
export class Run {
  readonly open = new Set<OpenRequest>();
  /** When a 429 was last recorded. */
  throttledAt = 0;
  readonly #saved: Store<RunState>;
  readonly #state: RunState;
  #server: RunServer | undefined;

  constructor(
    readonly definition: RunDefinition,
    private readonly store: Store,
    readonly services: RunServices,
  ) {
    this.#saved = store.within("state");
    this.#state = this.#saved.get("") ?? {
      lastRequestAt: definition.createdAt,
      endedAt: null,
      rules: {},
      server: { invocations: {}, sessions: { opened: 0, forgotten: 0 }, toolChanges: [] },
      tally: freshTally(),
    };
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

  get tally(): Tally {
    return this.#state.tally;
  }

  get facts(): Facts {
    const openStreams = [...this.open].filter(({ streaming }) => streaming).length;
    return { ...this.#state.tally.facts, openStreams };
  }

  /** Puts the server together on first use: a run that is only listed needs none. */
  server(): RunServer {
    this.#server ??= assembleServer(this.definition, this.#state.server, this.store, this.services);
    return this.#server;
  }

  /** Advances the rules that match a request, and gives the effects of those that fire. */
  fire(subject: Subject): Firing[] {
    return fire(this.server().script, this.#state.rules, subject, Date.now());
  }

  /** A request has arrived, which puts off the expiry of a live run. */
  touch(at: number): void {
    if (!this.ended) this.#state.lastRequestAt = at;
  }

  save(): void {
    this.#saved.put("", this.#state);
  }

  /** Takes no more requests. Calls under way may finish, since cutting them would be a fault. */
  retire(): void {
    this.#state.endedAt ??= Date.now();
    this.save();
    this.#server?.healthy.listeners.endAll();
    // The answer to a question would be a further request, so it can no longer come.
    for (const request of [...this.open]) if (request.asking) request.stop(runEnded());
  }

  stopRequests(reason: Problem): void {
    for (const request of [...this.open]) request.stop(reason);
  }
}
