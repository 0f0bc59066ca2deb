import type { Facet } from "../../core/facets.ts";
import { RETRY_FACTS } from "../../core/facts.ts";
import { limits } from "../../core/limits.ts";
import { type Observation, present, type Row } from "../../core/observation.ts";
import type { Env } from "../env.ts";
import type { Filter } from "../record/filter.ts";
import type { LiveFeed } from "../record/live-feed.ts";
import { Outbox } from "../record/outbox.ts";
import { Observations } from "../record/queries.ts";
import type { Arming } from "../script/schema.ts";
import { Sealer } from "../seal.ts";
import type { Store } from "../store.ts";
import { Replays } from "../transport/replays.ts";
import { UpstreamLink } from "../upstream/link.ts";
import { issue } from "./credentials.ts";
import { erased, storageDown } from "./refusals.ts";
import type { Run, RunNames } from "./run.ts";
import type { RunServices } from "./run-server.ts";
import { Runs } from "./runs.ts";
import { SavedConfig } from "./saved-config.ts";

export interface AccountServices {
  env: Env;
  sql: SqlStorage;
  feed: LiveFeed;
  /** What an account runs until it saves something else. */
  initial: Arming;
  /** Asks for housekeeping soon. */
  wake(): void;
}

interface Owner {
  id: string;
  email: string;
  generation: string;
}

/** All that one generation of an account has: its saved config, its runs and its record. */
export class AccountData {
  readonly saved: SavedConfig;
  readonly runs: Runs;
  readonly outbox: Outbox;
  readonly upstream: UpstreamLink | undefined;
  #closed = false;

  constructor(
    private readonly store: Store,
    private readonly owner: Owner,
    private readonly services: AccountServices,
  ) {
    const { env, sql, wake } = services;
    const { id, generation } = owner;
    const sealer = Sealer.of(env.SECRET);
    const key: RunServices["key"] = (kind, ...rest) => issue(sealer, kind, id, generation, ...rest);
    this.saved = new SavedConfig(store.within("saved"), env.CONFIG, `${id}:${generation}:`, wake);
    const upstream =
      env.UPSTREAM &&
      new UpstreamLink(env.UPSTREAM, env.SECRET, (facet) => this.#listChanged(facet));
    const shared: RunServices = {
      sealer,
      key,
      replays: new Replays(),
      channels: new Map(),
      upstream,
    };
    this.upstream = upstream;
    this.runs = new Runs(store.within("runs"), shared);
    this.outbox = new Outbox(store.within("outbox"), sql, new Observations(env.DB, generation), {
      wake,
      cancelled: (row, afterMs) => this.#cancelled(row, afterMs),
      interrupted: (row) => this.#interrupted(row),
    });
  }

  /**
   * A new one starts from the saved scenario when the current run has expired, or its server has
   * since been started with or without an upstream.
   */
  async currentRun(): Promise<Run> {
    const fitting = () => {
      const run = this.runs.current();
      return run?.hasUpstream === (this.upstream !== undefined) ? run : undefined;
    };
    const current = fitting();
    if (current) return current;
    const arming = (await this.saved.scenario()) ?? this.services.initial;
    this.services.wake();
    return fitting() ?? this.runs.startCurrent(arming);
  }

  arm(arming: Arming): Run {
    this.saved.saveScenario(arming);
    return this.runs.startCurrent(arming);
  }

  startRun(arming: Arming, names: RunNames): Run {
    this.services.wake();
    return this.runs.startIsolated(arming, names);
  }

  /** A page of the record, newest first. Expired rows are hidden. */
  async read(
    filter: Filter,
    limit: number,
    before = Number.MAX_SAFE_INTEGER,
  ): Promise<Observation[]> {
    try {
      const from = Math.max(filter.from ?? 0, Date.now() - limits.retentionMs);
      const rows = await this.outbox.page({ ...filter, from }, before, limit);
      return rows.map((row) => present(row, this.owner.email));
    } catch (error) {
      console.error("D1 failed:", error);
      throw storageDown("The record's database, D1,");
    }
  }

  publish(row: Row): void {
    if (this.#closed || row.seq <= this.outbox.floor) return;
    this.services.feed.publish(() => present(row, this.owner.email));
  }

  /** Ends what is open, and makes sure that nothing is written from now on. */
  close(): void {
    this.#closed = true;
    this.store.close();
    this.outbox.close();
    for (const run of this.runs.loaded) run.stopRequests(erased());
  }

  #listChanged(facet: Facet) {
    for (const run of this.runs.loaded) {
      if (run.hasUpstream && !run.ended) run.server().healthy.listeners.announceChange(facet);
    }
  }

  /** Its failure was never noted, so a retry of it will not be known for one. */
  #interrupted({ runId }: Row) {
    const run = this.runs.get(runId);
    run?.tally.markInexact(...RETRY_FACTS);
    run?.save();
  }

  #cancelled(row: Row, afterMs: number) {
    const run = this.runs.get(row.runId);
    // This has been counted already, unless the cancellation was stored in format 1.
    run?.tally.gaveUp(afterMs);
    run?.save();
    this.publish(row);
  }
}
