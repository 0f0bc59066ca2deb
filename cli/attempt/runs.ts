import { once } from "node:events";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { HEALTHY_SCRIPT } from "../../core/healthy.ts";
import type { Stall } from "../../findings/transcript.ts";
import type { ArmingInput, Observation, Run } from "../../worker/types.ts";
import type { Api } from "../api.ts";
import { UserError } from "../errors.ts";
import { ask, isLocal, retryAfterMs } from "../http.ts";
import { unwindOnSignal } from "../process/exit.ts";
import { urlVia } from "../target.ts";
import { note } from "../terminal.ts";
import { withUpstreamTools } from "../upstream/tools.ts";
import type { Exchange, Tap } from "../wire/tap.ts";
import { StallWatch } from "./stalls.ts";
import { Stopped } from "./stop.ts";

/** Longer than the delays of a sweep. */
const SETTLE_MS = 5000;
/** Time for the server to notice that a process has ended. */
const HANG_UP_MS = 1000;
/** A stdio process whose input has ended takes a second at most to follow. */
const PROCESS_EXIT_MS = 4000;
const SETTLE_POLL_MS = 100;
const MAX_TRIES = 3;
/** Of refusals for a limit that other clients may have used up. */
const LIMIT_STATUSES = [429, 507];

export const PASSED_A_LIMIT =
  "The client exceeded one of Misfire's own limits: on rate, on open requests or on their memory. A local server has no rate limit, and docs/limits.md gives the others.";

export interface Collected<T> {
  seen: T;
  /** Once its requests had settled, or 5 s had passed. `facts.dueExecutions` tells what had not. */
  run: Run;
  /** Oldest first, and read before the end of the run cut off what was still open. */
  rows: Observation[];
  /** The server's own limit refused a request in every try, so this shows more than the script. */
  rateLimited: boolean;
  /** How far the server's clock is ahead of ours. */
  clockOffsetMs: number;
  /** When this process or a local server stood still. */
  stalls: Stall[];
  /** What went over the wire, if there is a tap. */
  exchanges?: Exchange[] | undefined;
}

interface Options {
  /** Each run is the account's current one, so there can be only one at a time. */
  current?: boolean;
  name?: string;
  tap?: Tap | undefined;
}

/**
 * Lends `work` its runs, and leaves the server as it was, after a signal too: no run stays live,
 * and a gateway that uses the account's URL is not left with a fault.
 */
export async function withRuns<T>(
  api: Api,
  options: Options,
  work: (runs: Runs) => Promise<T>,
): Promise<T> {
  const saved = options.current && armingOf(await api.run("current"));
  return unwindOnSignal(async (signal) => {
    const interrupted = once(signal, "abort").then(() => String(signal.reason));
    const runs = new Runs(api, options, interrupted);
    // Work that waits for the signal gets a turn in which to write what it has.
    const aborted = interrupted.then(nextTurn).then(() => Promise.reject(signal.reason));
    try {
      return await Promise.race([work(runs), aborted]);
    } finally {
      await runs.close();
      if (saved && !runs.wasReplaced) await api.use(saved);
    }
  });
}

/** The server stamped `at` between our `from` and `to`. Clocks that may agree are taken to. */
const offsetOf = (at: number, from: number, to: number) =>
  at >= from && at <= to ? 0 : Math.round(at - (from + to) / 2);

const isOpen = (row: Observation) => row.durationMs === null;

/** A rate-limited attempt is discarded, but its calls have already run on the user's server. */
function noteRepeat({ script, scenario, facts: { executions } }: Run) {
  if (!script.server?.upstream || executions === 0) return;
  note(
    `An attempt at ${scenario} hit one of Misfire's limits, and is repeated. These calls had already run on your server, and no report counts them: ${executions}.`,
  );
}

const armingOf = ({ scenario, params, script }: Run): ArmingInput =>
  scenario === "custom"
    ? { script }
    : { scenario, params, tools: script.server?.tools, markers: script.server?.markers };

/**
 * Gives each piece of work a fresh run. A request that is refused for one of the server's limits
 * would pass for a fault, so a run that meets one is void: it is made again when the server
 * allows, and from then on runs take turns.
 */
export class Runs {
  readonly api: Api;
  /** Gives the name of a signal that is ending this process. */
  readonly interrupted: Promise<string>;
  /** Somebody else has armed the account's current run, which is then theirs to put back. */
  wasReplaced = false;
  readonly #stalls: StallWatch;
  readonly #current: boolean;
  readonly #group: string;
  readonly #tap: Tap | undefined;
  /** The runs that are in use, or being armed. */
  readonly #live = new Set<Promise<Run>>();
  /** The attempts that began before there was a queue, and have not ended. */
  readonly #together = new Set<Promise<unknown>>();
  #healthy: Promise<Run> | undefined;
  #closed = false;
  /** The last attempt in the queue, once there is a queue. */
  #turn: Promise<unknown> | undefined;
  #notBefore = 0;

  constructor(
    api: Api,
    { current = false, name = "sweep", tap }: Options,
    interrupted: Promise<string>,
  ) {
    this.#tap = tap;
    this.interrupted = interrupted;
    this.#group = `${name} of ${new Date().toISOString()}`;
    this.api = api;
    this.#current = current;
    // A hosted copy is not held up by this machine, and would count the requests.
    const health = new URL("/api/health", api.address.url);
    this.#stalls = new StallWatch(async () => isLocal(health) && ask(health));
  }

  async make<T>(arming: ArmingInput, work: (run: Run) => Promise<T>): Promise<Collected<T>> {
    if (!this.#turn) {
      const first = this.#once(arming, work);
      this.#together.add(first);
      const collected = await first.finally(() => this.#together.delete(first));
      if (!collected.rateLimited) return collected;
      noteRepeat(collected.run);
    }
    const turn = (this.#turn ?? Promise.allSettled(this.#together)).then(async () => {
      for (let tries = 2; ; tries++) {
        const collected = await this.#once(arming, work);
        if (!collected.rateLimited || tries === MAX_TRIES) return collected;
        noteRepeat(collected.run);
      }
    });
    this.#turn = turn.catch(() => {});
    return turn;
  }

  /** The second server, which all attempts share. */
  healthyRun(): Promise<Run> {
    const arming = { script: HEALTHY_SCRIPT, label: "The second server", group: this.#group };
    this.#healthy ??= this.api.arm(arming);
    return this.#healthy;
  }

  /** Whether one of the run's stdio processes outlasts the time that it needs to exit. */
  processStays({ id: run }: Run): Promise<boolean> {
    return this.#waitOut(PROCESS_EXIT_MS, { run, phase: "process" }, isOpen);
  }

  /** Ends the runs that are under way, and makes no more. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#stalls.stop();
    await Promise.allSettled([
      ...[...this.#live].map((arming) => this.#release(arming)),
      this.#healthy?.then(({ id }) => this.api.end(id)),
    ]);
  }

  async #release(armed: Promise<Run>) {
    const { id } = await armed;
    this.#tap?.forget(id);
    if (this.#live.delete(armed) && !this.#current) await this.api.end(id);
  }

  async #once<T>({ label, ...arming }: ArmingInput, work: (run: Run) => Promise<T>) {
    const api = this.api;
    const wait = this.#notBefore - Date.now();
    if (wait > 0) {
      note(`The server's rate limit was reached. Waiting ${Math.ceil(wait / 1000)} s.`);
      await sleep(wait);
    }
    if (this.#closed) throw new Error("No more runs are made");
    const askedAt = Date.now();
    const request = this.#current
      ? api.use(arming)
      : api.arm({ ...arming, label, group: this.#group });
    this.#live.add(request);
    try {
      const armed = await request;
      const clockOffsetMs = offsetOf(Date.parse(armed.createdAt), askedAt, Date.now());
      const exchanges = this.#tap?.watch(armed.id);
      const seen = await work(armed);
      const stalls = this.#stalls.soFar(askedAt);
      if (this.#current) await this.#requireCurrent(armed);
      const rows = await this.#settledRecord(armed);
      const run = await withUpstreamTools(api, await api.run(armed.id));
      const rateLimited = rows.some(
        ({ outcome, status }) => outcome === "refused" && LIMIT_STATUSES.includes(status ?? 0),
      );
      if (rateLimited) await this.#learnWait(run);
      return { seen, run, rows, rateLimited, clockOffsetMs, stalls, exchanges };
    } finally {
      await this.#release(request);
    }
  }

  async #requireCurrent({ id }: Run) {
    if ((await this.api.run("current")).id === id) return;
    this.wasReplaced = true;
    throw new Stopped(
      "replaced",
      "Something else replaced the account's current run, such as another sweep with --current. Let that end, and start again.",
    );
  }

  /**
   * A tool may run after its client has gone. Whether that is counted must not be a race. The end
   * of a listening stream matters only as the end of the client's: a gateway keeps its own open.
   */
  async #settledRecord({ id: run }: Run): Promise<Observation[]> {
    const rows = await this.api.record(run);
    if (!rows.some(isOpen)) return rows;
    await this.#waitOut(SETTLE_MS, { run, outcome: "pending" }, ({ phase }) => phase !== "listen");
    if (!this.#current) await this.#waitOut(HANG_UP_MS, { run, phase: "listen" }, isOpen);
    return this.api.record(run);
  }

  /** Says whether such a row was still there when the time ran out. */
  async #waitOut(
    ms: number,
    filter: Record<string, string>,
    isAwaited: (row: Observation) => boolean,
  ) {
    const deadline = Date.now() + ms;
    while ((await this.api.observations(filter)).some(isAwaited)) {
      if (Date.now() >= deadline) return true;
      await sleep(SETTLE_POLL_MS);
    }
    return false;
  }

  /** It was the client that got the Retry-After, so we ask for one of our own. */
  async #learnWait(run: Run) {
    const answer = await ask(urlVia(this.api, run), { method: "DELETE" });
    if (answer.status !== 429 || !answer.headers["misfire-refused"]) return;
    const wait = retryAfterMs(answer);
    if (wait === undefined) throw new UserError(JSON.parse(answer.body).error.message);
    this.#notBefore = Date.now() + wait;
  }
}
