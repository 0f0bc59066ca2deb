import { MIB } from "../../core/limits.ts";
import { isVerdict, type Status } from "../../findings/finding.ts";
import { NOT_RUN } from "../attempt/attempt.ts";
import type { RunnableCase } from "../attempt/cases.ts";
import type { Launcher } from "../attempt/launcher.ts";
import { type AttemptResult, type CaseResult, caseResult } from "../attempt/result.ts";
import { Runner, type RunnerOptions } from "../attempt/runner.ts";
import type { Runs } from "../attempt/runs.ts";
import { Slots } from "../attempt/slots.ts";
import { type Stop, Stopped } from "../attempt/stop.ts";
import { describeError } from "../errors.ts";
import type { Selection } from "./cases.ts";
import { staysBroken } from "./recovery.ts";

/** A case that waits for its client lets another begin only while there is this much to spare. */
const SPARE_BYTES = 1024 * MIB;

export interface Sweep extends Selection, Pick<RunnerOptions, "prepare"> {
  launcher: Launcher;
  /** Asked once it is known whether the client is started from a pool. */
  concurrency(isPooled: boolean): number;
  repeat: number;
  /** The client lives on from one case to the next, as a gateway does that nothing resets. */
  keepsState: boolean;
  /** A case's status in the baseline. */
  statusBefore(id: string): Status | undefined;
  onAttempt(id: string): void;
}

export interface SweepResult {
  cases: CaseResult[];
  /** The ids of the cases that a stop left out. */
  notRun: string[];
  /** The ids of the controls that were run. */
  controls: string[];
  notes: string[];
  stopped?: Stop | undefined;
}

/** Other cases wait for a control, and a client that does not recover sits out the longest pause. */
const urgencyOf = ({ definition: { isControl, expectations } }: RunnableCase) =>
  isControl ? 2 : Number(expectations.some(({ rule, about }) => rule === "recovers" && about));

/** Runs the cases, several at once. */
export class Sweeper {
  readonly #runner: Runner;
  readonly #sweep: Sweep;
  readonly #attempts = new Map<RunnableCase, AttemptResult[]>();
  readonly #notes: string[];
  #stopped: Stop | undefined;

  constructor(runs: Runs, sweep: Sweep) {
    this.#runner = new Runner(runs, sweep.launcher, { ...sweep, name: "sweep" });
    this.#sweep = sweep;
    this.#notes = [...sweep.notes];
  }

  async run(): Promise<SweepResult> {
    const { cases, repeat, launcher } = this.#sweep;
    await this.#unlessStopped("baseline", () => this.#calibrate());
    const queue = cases.flatMap((each) =>
      Array.from({ length: repeat }, (_, turn) => ({ each, turn })),
    );
    if (launcher.isPooled) queue.sort((a, b) => urgencyOf(b.each) - urgencyOf(a.each));
    const concurrency = this.#sweep.concurrency(launcher.isPooled);
    const slots = new Slots(concurrency);
    await Promise.all(
      queue.map(async ({ each, turn }) => {
        const free = await slots.take();
        const onBackoff = () =>
          concurrency > 1 && process.availableMemory() > SPARE_BYTES && free();
        await this.#unlessStopped(each.about.id, () =>
          this.#attempt(each, turn, onBackoff),
        ).finally(free);
      }),
    );
    return this.result(this.#silence());
  }

  /** What there is so far. A control that was not asked for is there only if it has or had findings. */
  result(stop?: Stop): SweepResult {
    const { cases } = this.#sweep;
    const stopped = this.#stopped ?? stop;
    const unasked = this.#runner.controls.filter(
      ({ subject, result }) =>
        !this.#attempts.has(subject) &&
        ([result.status, this.#sweep.statusBefore(subject.about.id)].includes("findings") ||
          stopped?.cause === "control"),
    );
    const results = [
      ...cases.flatMap((each) => {
        const [first, ...others] = this.#attempts.get(each) ?? [];
        return first ? caseResult(each.about, [first, ...others]) : [];
      }),
      ...unasked.map(({ subject, result }) => caseResult(subject.about, [result])),
    ];
    const ids = new Set(results.map(({ id }) => id));
    const notes = [...this.#attempts].flatMap(([{ about }, attempts]) =>
      attempts.flatMap(({ notes = [] }) => notes.map((note) => `${about.id}: ${note}`)),
    );
    return {
      cases: results,
      notRun: cases.map(({ about }) => about.id).filter((id) => !ids.has(id)),
      controls: this.#runner.controls.map(({ subject }) => subject.about.id),
      notes: [...this.#notes, ...new Set(notes)],
      stopped,
    };
  }

  /** An error ends the sweep, and what it has found stays. With nothing found, it is only an error. */
  async #unlessStopped(id: string, work: () => Promise<void>) {
    if (this.#stopped) return;
    try {
      await work();
    } catch (error) {
      const cause = error instanceof Stopped ? error.stop : "error";
      this.#stopped ??= { cause, message: `At ${id}: ${describeError(error)}` };
      if (cause === "error" && this.#attempts.size === 0) throw error;
    }
  }

  async #calibrate() {
    const { failure, notes } = await this.#runner.calibrate();
    if (failure) this.#stopped = { cause: "control", message: failure };
    else this.#notes.push(...notes);
  }

  async #attempt(each: RunnableCase, turn: number, onBackoff: () => void) {
    const { id } = each.about;
    const examine = async () => (await this.#runner.examine(each, { onBackoff })).result;
    const control = turn === 0 ? await this.#runner.control(id) : undefined;
    let result = control?.result ?? (await examine());
    if (!isVerdict(result.status) && isVerdict(this.#sweep.statusBefore(id)))
      result = await examine();

    const finding = this.#sweep.keepsState && (await staysBroken(this.#runner, id));
    if (finding) {
      result = { ...result, status: "findings", findings: [finding, ...result.findings] };
      const message = `It did not recover after case ${id}. To go on, restart it with --before-each, or --skip that case.`;
      this.#stopped = { cause: "no_recovery", message };
    }
    this.#attempts.set(each, [...(this.#attempts.get(each) ?? []), result]);
    this.#sweep.onAttempt(id);
  }

  /** The healthy case shows this sooner, unless it was skipped. */
  #silence(): Stop | undefined {
    const tried = [...this.#attempts.values()]
      .flat()
      .filter(({ client }) => client.outcome !== NOT_RUN);
    const onStdio = this.#sweep.launcher.transport === "stdio";
    const arrived = ({ facts }: AttemptResult) =>
      facts.processStarts > 0 || (!onStdio && facts.requests > 0);
    if (tried.length === 0 || tried.some(arrived)) return;
    const message = onStdio
      ? "The client started the server in no case. Give it {command} or MCP_COMMAND."
      : "No request arrived in any case. Give the client its URL with {url} or MCP_URL.";
    return { cause: "no_requests", message };
  }
}
