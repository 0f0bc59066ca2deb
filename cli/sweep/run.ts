import pMap from "p-map";
import type { Trials } from "../trials.ts";
import { type Client, NOT_RUN } from "./attempt.ts";
import { BeforeEachError } from "./before-each.ts";
import type { Selection, SweepCase } from "./cases.ts";
import { Examiner } from "./examiner.ts";
import { findWedge } from "./recovery.ts";
import { type CaseResult, caseResult, type JudgedAttempt } from "./result.ts";

export interface Sweep extends Selection {
  client: Client;
  concurrency: number;
  /** What it is instead if the client is a driver, and may then be started from a pool. */
  driverConcurrency: number | undefined;
  repeat: number;
  /** The client lives on from one case to the next, as a gateway does that nothing resets. */
  keepsState: boolean;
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

/** A client that does not recover sits out the longest pause of any plan, so those cases go first. */
const mayTakeLong = ({ definition }: SweepCase) =>
  definition?.expectations.some(({ rule, about }) => rule === "recovers" && about) ?? false;

class Sweeper {
  readonly #examiner: Examiner;
  readonly #sweep: Sweep;
  readonly #attempts = new Map<SweepCase, JudgedAttempt[]>();
  readonly #notes: string[];
  #stopped: Stop | undefined;

  constructor(trials: Trials, sweep: Sweep) {
    this.#examiner = new Examiner(trials, sweep.client);
    this.#sweep = sweep;
    this.#notes = [...sweep.notes];
  }

  async run(): Promise<SweepResult> {
    const { cases, control, repeat, concurrency, driverConcurrency } = this.#sweep;
    if (control) await this.#unlessStopped(control, () => this.#calibrate(control));
    // The calibration was the control's first attempt.
    const queue = cases.flatMap((each) =>
      Array.from({ length: each === control ? repeat - 1 : repeat }, () => each),
    );
    const pooled = driverConcurrency !== undefined && this.#examiner.openPool();
    if (pooled) queue.sort((a, b) => Number(mayTakeLong(b)) - Number(mayTakeLong(a)));
    await pMap(queue, (each) => this.#unlessStopped(each, () => this.#attempt(each)), {
      concurrency: pooled ? driverConcurrency : concurrency,
    }).finally(() => this.#examiner.close());

    const results = [...new Set([...(control ? [control] : []), ...cases])].flatMap((each) => {
      const [first, ...others] = this.#attempts.get(each) ?? [];
      return first ? caseResult(each.about, [first, ...others]) : [];
    });
    return {
      cases: results,
      notRun: cases.filter((each) => !this.#attempts.has(each)).map(({ about }) => about.id),
      notes: this.#notes,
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
    const { attempt, failure, notes } = await this.#examiner.calibrate(control);
    if (failure || this.#sweep.cases.includes(control)) this.#keep(control, attempt);
    if (failure) this.#stopped = { cause: "control", message: failure };
    else this.#notes.push(...notes);
  }

  async #attempt(each: SweepCase) {
    const attempt = await this.#examiner.examine(each);
    const wedge = this.#sweep.keepsState && (await findWedge(this.#examiner, each.about));
    if (!wedge) return this.#keep(each, attempt);
    this.#keep(each, { ...attempt, status: "findings", findings: [wedge, ...attempt.findings] });
    const message = `It did not recover after case ${each.about.id}. To go on, restart it with --before-each, or --skip that case.`;
    this.#stopped = { cause: "no_recovery", message };
  }

  #keep(each: SweepCase, attempt: JudgedAttempt) {
    const earlier = this.#attempts.get(each) ?? [];
    earlier.push(attempt);
    this.#attempts.set(each, earlier);
    this.#sweep.onAttempt(each.about.id);
  }

  /** The control case shows this sooner, unless it was skipped. */
  #silence(): Stop | undefined {
    const tried = [...this.#attempts.values()]
      .flat()
      .filter(({ client }) => client !== NOT_RUN.result);
    const onStdio = this.#sweep.client.transport === "stdio";
    const arrived = ({ facts }: JudgedAttempt) =>
      facts.processStarts > 0 || (!onStdio && facts.requests > 0);
    if (tried.length === 0 || tried.some(arrived)) return;
    const message = onStdio
      ? "The client started the server in no case. Give it {command} or MCP_COMMAND."
      : "No request arrived in any case. Give the client its URL with {url} or MCP_URL.";
    return { cause: "no_requests", message };
  }
}
