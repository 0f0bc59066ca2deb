import type { Status } from "../../core/codes.ts";
import { MIB } from "../../core/limits.ts";
import { isVerdict } from "../../findings/finding.ts";
import { NOT_RUN } from "../attempt/attempt.ts";
import type { RunnableCase } from "../attempt/cases.ts";
import { isLegacyForm, legacyFormOf, ofBothForms } from "../attempt/eras.ts";
import type { Launcher } from "../attempt/launcher.ts";
import { type AttemptResult, type CaseResult, caseResult } from "../attempt/result.ts";
import { Runner, type RunnerOptions } from "../attempt/runner.ts";
import type { Runs } from "../attempt/runs.ts";
import { Slots } from "../attempt/slots.ts";
import { type Stop, Stopped } from "../attempt/stop.ts";
import { describeError } from "../errors.ts";
import type { Selection } from "./cases.ts";
import { needsQuiet } from "./crowding.ts";
import { staysBroken } from "./recovery.ts";

/** A case that waits for its client lets another begin only while there is this much to spare. */
const SPARE_BYTES = 1024 * MIB;
/** After this many cases that are disturbed even alone, the other cases are not the cause. */
const MAX_IN_VAIN = 3;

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

/** One attempt at one form of a case. */
interface Task {
  each: RunnableCase;
  form: RunnableCase;
  turn: number;
}

function leftOutOf(results: CaseResult[]): string[] {
  const values = [...new Set(results.flatMap(({ leftOut = [] }) => leftOut))].sort();
  if (values.length === 0) return [];
  return [
    `Left out of some mixes, since the client fails on them or cannot use them: ${values.join(", ")}.`,
  ];
}

/** Runs the cases, several at once. */
export class Sweeper {
  readonly #runner: Runner;
  readonly #sweep: Sweep;
  readonly #attempts = new Map<RunnableCase, AttemptResult[]>();
  readonly #legacyAttempts = new Map<RunnableCase, AttemptResult[]>();
  /** The attempts that are to be made again, alone, each with its result so far. */
  readonly #crowded = new Map<Task, AttemptResult>();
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
    const queue = cases
      .toSorted((a, b) => this.#urgencyOf(b) - this.#urgencyOf(a))
      .flatMap((each) => {
        const forms = each.definition.differsByEra ? [each, legacyFormOf(each)] : [each];
        return forms.flatMap((form) =>
          Array.from({ length: repeat }, (_, turn): Task => ({ each, form, turn })),
        );
      });
    const concurrency = this.#sweep.concurrency(launcher.isPooled);
    const slots = new Slots(concurrency);
    await Promise.all(
      queue.map(async (task) => {
        const free = await slots.take();
        const makeRoom = () => concurrency > 1 && process.availableMemory() > SPARE_BYTES && free();
        const work = () => this.#attempt(task, makeRoom);
        await this.#unlessStopped(task.each.about.id, work).finally(free);
      }),
    );
    if (concurrency > 1) await this.#repeatAlone();
    return this.result(this.#silence());
  }

  async #repeatAlone() {
    let inVain = 0;
    for (const [task, crowded] of this.#crowded) {
      if (inVain === MAX_IN_VAIN) return;
      await this.#unlessStopped(task.each.about.id, async () => {
        const { result, attempt } = await this.#runner.examine(task.form);
        if (attempt?.disturbed) inVain++;
        await this.#keep(task, result, crowded);
      });
    }
  }

  /**
   * Cases that mostly wait start first, so that the sweep does not end with idle cores. Controls
   * come next after the long cases, since other cases wait for them.
   */
  #urgencyOf(each: RunnableCase): number {
    const { long, expectations, plan } = each.definition;
    if (long) return 3;
    if (!this.#sweep.launcher.isPooled) return 0;
    if (this.#sweep.controls.includes(each)) return 2;
    const pauses = plan.steps.some((it) => it.do === "pause" && !it.ifFailed && it.ms >= 1000);
    return Number(pauses || expectations.some(({ rule, about }) => rule === "recovers" && about));
  }

  /** What there is so far. A control that was not asked for is there only if it has or had findings. */
  result(stop?: Stop): SweepResult {
    const { cases } = this.#sweep;
    const stopped = this.#stopped ?? stop;
    const asked = new Set([...this.#attempts.keys()].map(({ about }) => about.id));
    const unasked = this.#runner.controls.filter(
      ({ subject, result }) =>
        !asked.has(subject.about.id) &&
        ([result.status, this.#sweep.statusBefore(subject.about.id)].includes("findings") ||
          stopped?.cause === "control"),
    );
    const results = [
      ...cases.flatMap((each) => {
        const [first, ...others] = (this.#attempts.get(each) ?? []).map((attempt, turn) =>
          ofBothForms(attempt, this.#legacyAttempts.get(each)?.[turn]),
        );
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
      notes: [...this.#notes, ...leftOutOf(results), ...new Set(notes)],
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

  /** `makeRoom` lets another case begin, while this one only waits. */
  async #attempt(task: Task, makeRoom: () => void) {
    const { each, form, turn } = task;
    const { id } = each.about;
    const isLegacy = isLegacyForm(form);
    if (isLegacy && !(await this.#runner.speaksBothEras())) return;
    if (each.definition.long && turn === 0) makeRoom();
    const circumstances = { onBackoff: makeRoom };
    const examine = () => this.#runner.examine(form, circumstances);
    const control =
      turn === 0 ? await this.#runner.control(id, form.arming.era, circumstances) : undefined;
    let examined = control ? { result: control.result, controls: [] } : await examine();
    const { status, applicable } = examined.result;
    const isLost = !isVerdict(status) && isVerdict(this.#sweep.statusBefore(id));
    if (isLost && (applicable || !each.definition.differsByEra)) examined = await examine();

    if (needsQuiet(form.definition, examined)) this.#crowded.set(task, examined.result);
    await this.#keep(task, examined.result);
    if (!isLegacy) this.#sweep.onAttempt(id);
  }

  async #keep({ each, form }: Task, result: AttemptResult, replaced?: AttemptResult) {
    const { id } = each.about;
    const finding = this.#sweep.keepsState && (await staysBroken(this.#runner, id));
    if (finding) {
      result = { ...result, status: "findings", findings: [finding, ...result.findings] };
      const message = `It did not recover after case ${id}. To go on, restart it with --before-each, or --skip that case.`;
      this.#stopped = { cause: "no_recovery", message };
    }
    const attempts = isLegacyForm(form) ? this.#legacyAttempts : this.#attempts;
    const others = (attempts.get(each) ?? []).filter((it) => it !== replaced);
    attempts.set(each, [...others, result]);
  }

  /** The healthy case shows this sooner, unless it was skipped. */
  #silence(): Stop | undefined {
    const tried = [...this.#attempts.values()]
      .flat()
      .filter(({ client }) => client.outcome !== NOT_RUN);
    const onStdio = this.#sweep.launcher.transport === "stdio";
    // A gateway that is already running started its process before the sweep began.
    const arrived = ({ facts, rows }: AttemptResult) =>
      facts.processStarts > 0 || rows.some(({ httpMethod }) => !onStdio || httpMethod === "stdio");
    if (tried.length === 0 || tried.some(arrived)) return;
    const message = onStdio
      ? "The client never started the server. Give it {command} or MCP_COMMAND."
      : "No request arrived in any case. Put {url} in your command, or have it read MCP_URL.";
    return { cause: "no_requests", message };
  }
}
