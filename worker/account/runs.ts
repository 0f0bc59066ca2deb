import { limits, MIB } from "../../core/limits.ts";
import { parseAsWritten } from "../../core/numbers.ts";
import type { Verdict } from "../../core/verdict.ts";
import type { Arming } from "../script/schema.ts";
import { randomId } from "../seal.ts";
import type { Store } from "../store.ts";
import { fitToUpstream } from "../upstream/script.ts";
import { runEnded } from "./refusals.ts";
import { Run, type RunDefinition, type RunNames } from "./run.ts";
import type { RunServices } from "./run-server.ts";

/** Runs kept in memory beyond those with a request open. */
const LOADED_RUNS = 200;
/** And their weight together. */
const LOADED_BYTES = 16 * MIB;

/**
 * A definition is stored as JSON in UTF-8. Storage can copy neither a number that is held as
 * written, nor a string of a million characters. The first release stored the object itself.
 */
type StoredDefinition = Uint8Array | RunDefinition;

interface Head {
  current: string | null;
  started: number;
  /** No run expires before this. */
  nextExpiry: number;
}

interface Entry {
  /** The order in which runs were started. */
  number: number;
  live: boolean;
  startedAt?: number;
  /** What a search looks through, so that it loads no definition. Format 1 did not have it. */
  names?: Names;
  /** Of its verdict, if a sweep has attached one. */
  status?: Verdict["status"];
}

interface Names extends Required<RunNames> {
  case: string;
}

export type RunEntry = Pick<Entry, "number" | "live" | "status"> & Names & { id: string };

const namesOf = ({ scenario, params: { kind }, label, group = null }: RunDefinition): Names => ({
  case: typeof kind === "string" ? `${scenario}:${kind}` : scenario,
  label,
  group,
});

/** An account's runs: the current one, isolated ones, and those that have ended. */
export class Runs {
  readonly #heads: Store<Head>;
  readonly #index: Store<Entry>;
  readonly #definitions: Store<StoredDefinition>;
  readonly #head: Head;
  readonly #loaded = new Map<string, Run>();

  constructor(
    private readonly store: Store,
    private readonly services: RunServices,
  ) {
    this.#heads = store.within("head");
    this.#index = store.within("index");
    this.#definitions = store.within("definition");
    this.#head = this.#heads.get("") ?? {
      current: null,
      started: 0,
      nextExpiry: Number.POSITIVE_INFINITY,
    };
  }

  /** Loads it, if it is not in memory. */
  current(): Run | undefined {
    return this.#head.current === null ? undefined : this.get(this.#head.current);
  }

  isCurrent({ id }: Run): boolean {
    return id === this.#head.current;
  }

  /** Those in memory, which include all that have a request open. */
  get loaded(): Run[] {
    return [...this.#loaded.values()];
  }

  get(id: string): Run | undefined {
    const run = this.#loaded.get(id) ?? this.#load(id);
    return run && run.expiresAt > Date.now() ? run : undefined;
  }

  /** Newest first. */
  ids(): string[] {
    return this.#entries().map(([id]) => id);
  }

  /** Newest first. */
  entries(): RunEntry[] {
    return this.#entries().flatMap(([id, { names, number, live, status }]) => {
      const run = names ? undefined : this.get(id);
      const known = names ?? (run && namesOf(run.definition));
      return known ? { id, number, live, status, ...known } : [];
    });
  }

  /** Says whether there is such a run. */
  attach(id: string, verdict: Verdict): boolean {
    const [run, entry] = [this.get(id), this.#index.get(id)];
    if (!run || !entry) return false;
    run.verdict = verdict;
    this.#index.put(id, { ...entry, status: verdict.status });
    return true;
  }

  startIsolated(arming: Arming, names: RunNames): Run {
    const live = this.#index.list().filter(([, { live }]) => live);
    if (live.length >= limits.liveRuns) this.#endLongestIdle(live.map(([id]) => id));
    return this.#start(arming, names, true);
  }

  /** A suite that never ends its runs must not lock its account out until they expire. */
  #endLongestIdle(ids: string[]) {
    const idle = ids.filter((id) => id !== this.#head.current && !this.#loaded.get(id)?.load);
    const lastUse = (id: string) =>
      Run.lastRequestAt(this.store.within(id)) ?? this.#index.get(id)?.startedAt ?? 0;
    const [oldest] = idle.map((id) => ({ id, at: lastUse(id) })).sort((a, b) => a.at - b.at);
    if (!oldest) return;
    const run = this.get(oldest.id);
    if (run) this.end(run);
    else this.#delete(oldest.id);
  }

  startCurrent(arming: Arming): Run {
    const previous = this.current();
    if (previous) this.#retire(previous);
    return this.#start(arming, { label: null }, false);
  }

  end(run: Run): void {
    this.#retire(run);
    run.stopRequests(runEnded());
  }

  /** Deletes the runs that have expired, and says when to call again. */
  expire(): number {
    if (this.#head.nextExpiry > Date.now()) return this.#head.nextExpiry;
    const expiries = this.ids().map((id) => this.get(id)?.expiresAt ?? this.#delete(id));
    this.#head.nextExpiry = Math.min(...expiries.filter((at) => at !== undefined));
    this.#heads.put("", this.#head);
    return this.#head.nextExpiry;
  }

  #start({ scenario, params, script }: Arming, names: RunNames, isolated: boolean): Run {
    const definition = {
      id: randomId(),
      scenario,
      params,
      script: fitToUpstream(script, this.services.upstream !== undefined),
      ...names,
      createdAt: Date.now(),
    };
    const stored = new TextEncoder().encode(JSON.stringify(definition));
    const run = this.#keep(definition);
    this.#definitions.put(run.id, stored);
    this.#index.put(run.id, {
      number: ++this.#head.started,
      live: true,
      startedAt: definition.createdAt,
      names: namesOf(definition),
    });
    if (!isolated) this.#head.current = run.id;
    this.#head.nextExpiry = Math.min(this.#head.nextExpiry, run.expiresAt);
    this.#heads.put("", this.#head);
    return run;
  }

  #retire(run: Run) {
    run.retire();
    this.#index.put(run.id, { number: 0, ...this.#index.get(run.id), live: false });
    const ended = this.#entries().filter(
      ([id, { live }]) => !live && id !== run.id && id !== this.#head.current,
    );
    for (const [id] of ended.slice(limits.endedRuns - 1)) this.#delete(id);
  }

  #entries() {
    return this.#index.list().sort(([, a], [, b]) => b.number - a.number);
  }

  #load(id: string): Run | undefined {
    const stored = this.#definitions.get(id);
    if (!(stored instanceof Uint8Array)) return stored && this.#keep(stored);
    return this.#keep(parseAsWritten(new TextDecoder().decode(stored)));
  }

  #keep(definition: RunDefinition): Run {
    const run = new Run(definition, this.store.within(definition.id), this.services);
    this.#unloadFor(run);
    this.#loaded.set(run.id, run);
    return run;
  }

  /** Unloads idle runs, ended ones first, until this one fits. */
  #unloadFor(newcomer: Run) {
    const idle = this.loaded.filter(({ load }) => load === 0);
    let total = idle.reduce((sum, { weight }) => sum + weight, newcomer.weight);
    for (const run of idle.sort((a, b) => Number(b.ended) - Number(a.ended))) {
      if (this.#loaded.size < LOADED_RUNS && total <= LOADED_BYTES) return;
      run.unload();
      this.#loaded.delete(run.id);
      total -= run.weight;
    }
  }

  #delete(id: string): undefined {
    const run = this.#loaded.get(id);
    run?.stopRequests(runEnded());
    run?.unload();
    this.#loaded.delete(id);
    this.#index.delete(id);
    this.#definitions.delete(id);
    this.store.within(id).clear();
  }
}
