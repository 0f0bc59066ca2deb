import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { Finding } from "../../findings/types.ts";
import type { Trials } from "../trials.ts";
import type { Client, Sighting } from "./attempt.ts";
import { BeforeEachError, runBeforeEach } from "./before-each.ts";
import { CONTROL, type Selection, type SweepCase } from "./cases.ts";
import { isWorse, oddities, whyFailed } from "./control.ts";
import { examine, watch } from "./examiner.ts";
import { type CaseResult, caseResult, type JudgedAttempt } from "./result.ts";

/** The pauses before each try of a gateway that has met a fault. It may be backing off. */
const RECOVERY_PAUSES_MS = [0, 2000, 5000];

export interface Sweep extends Selection {
  client: Client;
  concurrency: number;
  repeat: number;
  /** The client outlives its command, as a gateway does. */
  current: boolean;
  beforeEach: string | undefined;
  onAttempt(id: string): void;
}

/** Why a sweep did not do all of its work. */
export interface Stop {
  cause: "control" | "no_recovery" | "before_each" | "no_requests";
  message: string;
}

export interface SweepResult {
  cases: CaseResult[];
  /** The ids of the cases that a stop left out. */
  notRun: string[];
  notes: string[];
  stopped?: Stop;
}

export const runSweep = (trials: Trials, sweep: Sweep) => new Sweeper(trials, sweep).run();

class Sweeper {
  readonly #trials: Trials;
  readonly #sweep: Sweep;
  readonly #attempts = new Map<SweepCase, JudgedAttempt[]>();
  readonly #notes: Set<string>;
  /** How the client did on the control case. */
  #healthy: Sighting | undefined;
  #stopped: Stop | undefined;

  constructor(trials: Trials, sweep: Sweep) {
    this.#trials = trials;
    this.#sweep = sweep;
    this.#notes = new Set(sweep.notes);
  }

  async run(): Promise<SweepResult> {
    const { cases, control, repeat, concurrency } = this.#sweep;
    if (control) await this.#unlessStopped(control, () => this.#calibrate(control));
    // The calibration was the control's first attempt.
    const queue = cases.flatMap((each) =>
      Array.from({ length: each === control ? repeat - 1 : repeat }, () => each),
    );
    await pMap(queue, (each) => this.#unlessStopped(each, () => this.#attempt(each)), {
      concurrency,
    });

    const results = [...new Set([...(control ? [control] : []), ...cases])].flatMap((each) => {
      const [first, ...others] = this.#attempts.get(each) ?? [];
      return first ? caseResult(each.about, [first, ...others]) : [];
    });
    return {
      cases: results,
      notRun: cases.filter((each) => !this.#attempts.has(each)).map(({ about }) => about.id),
      notes: [...this.#notes],
      stopped: this.#stopped ?? this.#silence(),
    };
  }

  async #unlessStopped({ about }: SweepCase, work: () => Promise<void>) {
    if (this.#stopped) return;
    try {
      await work();
    } catch (error) {
      if (!(error instanceof BeforeEachError)) throw error;
      this.#stopped ??= { cause: "before_each", message: `At ${about.id}, ${error.message}` };
    }
  }

  async #calibrate(control: SweepCase) {
    const sighting = await this.#watch(control);
    const attempt = examine(control, sighting, sighting);
    const failure = whyFailed(sighting, attempt.findings);
    if (failure || this.#sweep.cases.includes(control)) this.#keep(control, attempt);
    if (failure) {
      const message = `The client failed ${CONTROL}, where the server is healthy, so no fault could be blamed. ${failure}`;
      this.#stopped = { cause: "control", message };
      return;
    }
    this.#healthy = sighting;
    for (const note of oddities(sighting)) this.#notes.add(note);
  }

  async #attempt(each: SweepCase) {
    const { current, beforeEach, control } = this.#sweep;
    const sighting = await this.#watch(each);
    const attempt = examine(each, sighting, this.#healthy);
    const mayBeWedged = current && beforeEach === undefined && each !== control;
    if (mayBeWedged && !(await this.#recovers())) {
      const { id } = each.about;
      const message = `It did not recover after case ${id}. To go on, restart it with --before-each, or --skip that case.`;
      this.#stopped = { cause: "no_recovery", message };
      attempt.findings.unshift(wedgedBy(each));
      attempt.status = "findings";
    }
    this.#keep(each, attempt);
  }

  /** A gateway that one case has wedged would fail all the others, and they would take the blame. */
  async #recovers(): Promise<boolean> {
    const { control } = this.#sweep;
    if (!control || !this.#healthy) return true;
    for (const pause of RECOVERY_PAUSES_MS) {
      await sleep(pause);
      if (!isWorse(await this.#watch(control), this.#healthy)) return true;
    }
    return false;
  }

  #watch(each: SweepCase) {
    const { client, beforeEach } = this.#sweep;
    const prepare = beforeEach ? (url: string) => runBeforeEach(beforeEach, url) : undefined;
    return watch(this.#trials, each, { ...client, prepare });
  }

  #keep(each: SweepCase, attempt: JudgedAttempt) {
    const earlier = this.#attempts.get(each) ?? [];
    earlier.push(attempt);
    this.#attempts.set(each, earlier);
    this.#sweep.onAttempt(each.about.id);
  }

  /** The control case shows this sooner, unless it was skipped. */
  #silence(): Stop | undefined {
    if ([...this.#attempts.values()].flat().some(({ facts }) => facts.requests > 0)) return;
    const message =
      "No request arrived in any case. Give the client its URL with {url} or MCP_URL.";
    return { cause: "no_requests", message };
  }
}

const wedgedBy = ({ about }: SweepCase): Finding => ({
  code: "no_recovery",
  severity: "high",
  basis: "advice",
  cause: "wedged_gateway",
  title: "Stays broken after one fault",
  evidence: `It did not recover after case ${about.id}: the server was healthy again, and ${RECOVERY_PAUSES_MS.length} more tries failed.`,
  why: "One bad moment upstream takes the server away from every user, until somebody restarts the gateway.",
  remedy: "Drop a connection that has failed, and open a new one for the next call.",
  spec: about.spec,
});
