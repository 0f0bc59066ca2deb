import { limits } from "../limits.ts";
import { Authority } from "../oauth/authority.ts";
import type { Problem } from "../problem.ts";
import type { Facts } from "../record/facts.ts";
import { freshTally, type Tally } from "../record/tally.ts";
import { type CompiledScript, compileScript, type RuleCounter } from "../script/match.ts";
import type { Arming } from "../script/schema.ts";
import type { Sealer } from "../seal.ts";
import { ALWAYS_ON_RULES } from "../server/fixtures.ts";
import { freshMemory, HealthyServer, type ServerMemory } from "../server/healthy-server.ts";
import type { Replays } from "../server/replays.ts";
import type { Store } from "../store.ts";
import type { Exchange } from "./exchange.ts";
import { runEnded } from "./refusals.ts";

/** The part of a run that never changes. It can be large, so it is stored apart from the state. */
export interface RunDefinition extends Arming {
  id: string;
  label: string | null;
  createdAt: number;
}

interface RunState {
  lastRequestAt: number;
  endedAt: number | null;
  rules: Record<number, RuleCounter>;
  server: ServerMemory;
  tally: Tally;
}

/** What all the runs of an account share. */
export interface RunServices {
  sealer: Sealer;
  replays: Replays;
  /** Seals a key to one run. */
  key(kind: "run" | "issuer" | "page", runId: string, ...rest: number[]): string;
}

/** One arming of a script: its counters, its healthy server, and its requests that are open. */
export class Run {
  readonly state: RunState;
  readonly open = new Set<Exchange>();
  /** When a 429 was last recorded. */
  throttledAt = 0;
  readonly #states: Store<RunState>;
  #script: CompiledScript | undefined;
  #authority: Authority | undefined;
  #server: HealthyServer | undefined;

  constructor(
    readonly definition: RunDefinition,
    private readonly store: Store,
    readonly services: RunServices,
  ) {
    this.#states = store.within("state");
    this.state = this.#states.get("") ?? {
      lastRequestAt: definition.createdAt,
      endedAt: null,
      rules: {},
      server: freshMemory(),
      tally: freshTally(),
    };
  }

  get id(): string {
    return this.definition.id;
  }

  get expiresAt(): number {
    return this.state.lastRequestAt + limits.retentionMs;
  }

  get ended(): boolean {
    return this.state.endedAt !== null;
  }

  get facts(): Facts {
    const openStreams = [...this.open].filter((exchange) => exchange.streaming).length;
    return { ...this.state.tally.facts, openStreams };
  }

  get script(): CompiledScript {
    this.#script ??= compileScript(this.definition.script, ALWAYS_ON_RULES);
    return this.#script;
  }

  get server(): HealthyServer {
    const { sealer, replays, key } = this.services;
    this.#server ??= new HealthyServer({
      runId: this.id,
      scenarioId: this.definition.scenario,
      setup: this.script.setup,
      asks: this.script.asks,
      memory: this.state.server,
      store: this.store,
      sealer,
      replays,
      completionPath: (page) => `/elicitation/${key("page", this.id, page)}`,
    });
    return this.#server;
  }

  /** The run's authorization server, if its script has one. */
  get authority(): Authority | undefined {
    const setup = this.script.setup.oauth;
    if (!setup) return undefined;
    const { sealer, key } = this.services;
    const store = this.store.within("oauth");
    this.#authority ??= new Authority({
      runId: this.id,
      issuerKey: key("issuer", this.id),
      setup,
      store,
      sealer,
    });
    return this.#authority;
  }

  save(): void {
    this.#states.put("", this.state);
  }

  /** As `save`, but once for all the requests that end together. */
  saveSoon(): void {
    this.#states.defer(() => this.save());
  }

  /** Takes no more requests. Calls under way may finish, since cutting them would be a fault. */
  retire(): void {
    this.state.endedAt ??= Date.now();
    this.save();
    this.#server?.listeners.endAll();
    // The answer to a question would be a further request, so it can no longer come.
    for (const exchange of [...this.open]) if (exchange.asking) exchange.stop(runEnded());
  }

  stopRequests(reason: Problem): void {
    for (const exchange of [...this.open]) exchange.stop(reason);
  }
}
