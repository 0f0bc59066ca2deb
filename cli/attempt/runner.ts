import { fitPlan, STALL_MARGIN_MS, withClientIds } from "../../core/plan.ts";
import { type Era, MODERN_REVISION } from "../../core/revisions.ts";
import { watchesClose } from "../../findings/case.ts";
import type { Judgement } from "../../findings/finding.ts";
import type { Recording } from "../../findings/from/index.ts";
import { judge, notApplicable, notJudged } from "../../findings/judge.ts";
import { lacksClientId, whyNotTried } from "../../findings/scope.ts";
import { hasFailed } from "../../findings/transcript.ts";
import { withWire } from "../wire/excerpt.ts";
import { type Attempt, type AttemptOptions, attempt, unattempted } from "./attempt.ts";
import { catalogCases, HEALTHY, type RunnableCase } from "./cases.ts";
import { Confirmations, type Look } from "./confirm.ts";
import { type Control, type Examined, getsThrough, heldBackBy } from "./controls.ts";
import { diagnose, NO_MARKERS } from "./diagnosis.ts";
import { asOfLegacyForm, isLegacyForm, LEGACY_CONTROL, legacyFormOf, ofBothForms } from "./eras.ts";
import type { Launcher } from "./launcher.ts";
import { Mixes, withValuesNamed } from "./mixes.ts";
import { attemptResult } from "./result.ts";
import { PASSED_A_LIMIT, type Runs } from "./runs.ts";

export interface RunnerOptions extends Pick<AttemptOptions, "prepare"> {
  /** The healthy cases that may be run. One that is left out holds nothing back. */
  controls: RunnableCase[];
  /** The runs are labelled with it. */
  name: string;
}

type Judged = Attempt & Look;
type Circumstances = Pick<AttemptOptions, "fresh" | "onBackoff">;

const STILL_DUE = "A tool had not run yet when Misfire stopped waiting. Shorten the case's delay.";

/** Gives the verdict on one client in one case after another. Sweeps and checks share it. */
export class Runner {
  readonly #runs: Runs;
  readonly #launcher: Launcher;
  readonly #options: RunnerOptions;
  readonly #confirmations = new Confirmations();
  readonly #controls = new Map<string, Promise<Control>>();
  readonly #finished: Control[] = [];
  readonly #mixes = new Mixes();
  #markers = true;
  /** The client does not register with OAuth, so plans give it the other kinds of client id. */
  #givesClientIds = false;
  #healthy: Recording | undefined;

  constructor(runs: Runs, launcher: Launcher, options: RunnerOptions) {
    this.#runs = runs;
    this.#launcher = launcher;
    this.#options = options;
  }

  /** The controls that have been run to their end, and what failed mixes were narrowed to. */
  get controls(): Pick<Control, "subject" | "result">[] {
    const all = [...this.#finished, ...this.#mixes.culprits];
    return [...Map.groupBy(all, ({ subject }) => subject.about.id).values()].flatMap((forms) => {
      const legacy = forms.find(({ subject }) => isLegacyForm(subject));
      const usual = forms.find((it) => it !== legacy) ?? legacy;
      return usual ? { ...usual, result: ofBothForms(usual.result, legacy?.result) } : [];
    });
  }

  /** Learns what the client does on a healthy server. `failure` says why it is of no use to go on. */
  async calibrate(): Promise<{ failure?: string | undefined; notes: string[] }> {
    const subject = this.#options.controls.find(({ about }) => about.id === HEALTHY);
    if (!subject) return { notes: [] };
    const look = () => this.#confirmations.settle((fresh) => this.#look(subject, [], { fresh }));
    let seen = await look();
    if (diagnose(this.#launcher, seen, seen.judgement).mayRejectMarkers) {
      this.#markers = false;
      const unmarked = await look();
      if (unmarked.summary.client.exit === 0) seen = unmarked;
      else this.#markers = true;
    }
    this.#healthy = seen.recording;
    const { failure, notes = [] } = diagnose(this.#launcher, seen, seen.judgement);
    const judgement = { ...seen.judgement, reason: seen.judgement.reason ?? failure?.reason };
    const control = {
      subject,
      result: attemptResult(seen.summary, judgement, seen.rows),
      failed: false,
      wasTried: true,
      revision: seen.transcript.revision,
    };
    this.#controls.set(HEALTHY, Promise.resolve(control));
    this.#finished.push(control);
    return { failure: failure?.message, notes: this.#markers ? notes : [NO_MARKERS] };
  }

  /** The healthy case of a family, which is run once. Undefined if it may not be run. */
  control(id: string, era?: Era, circumstances?: Circumstances): Promise<Control> | undefined {
    const subject = this.#options.controls.find(({ about }) => about.id === id);
    if (!subject) return undefined;
    const isLegacy = era === "legacy" && subject.definition.differsByEra;
    const [key, form] = isLegacy ? [`${id} ${era}`, legacyFormOf(subject)] : [id, subject];
    if (!this.#controls.has(key))
      this.#controls.set(key, this.#examineControl(form, circumstances));
    return this.#controls.get(key);
  }

  /** Whether the client chose the modern era, and falls back when a server has only the legacy one. */
  async speaksBothEras(): Promise<boolean> {
    const healthy = await this.#controls.get(HEALTHY);
    return healthy?.revision === MODERN_REVISION && getsThrough(await this.control(LEGACY_CONTROL));
  }

  /** Whether the client still does as well on a healthy server as it did at first. */
  async stillWorks(): Promise<boolean> {
    const first = await this.#controls.get(HEALTHY);
    if (!first) return true;
    const seen = await this.#look(first.subject, [], {});
    const { rateLimited, facts } = seen.summary;
    const runsNothing = first.result.facts.executions > 0 && facts.executions === 0 && !rateLimited;
    return !runsNothing && !diagnose(this.#launcher, seen).failure;
  }

  async #examineControl(subject: RunnableCase, circumstances?: Circumstances): Promise<Control> {
    let { result, attempt } = await this.examine(subject, circumstances);
    if (subject.definition.needs === "signIn" && attempt && lacksClientId(attempt.transcript)) {
      this.#givesClientIds = true;
      ({ result, attempt } = await this.examine(subject, circumstances));
    }
    const { steps = [], revision } = attempt?.transcript ?? {};
    const failed = steps.some(
      (it) => it.do !== "close" && (hasFailed(it) || it.outcome === "crash"),
    );
    const control = { subject, result, failed, revision, wasTried: attempt !== undefined };
    this.#finished.push(control);
    return control;
  }

  async examine(subject: RunnableCase, circumstances: Circumstances = {}): Promise<Examined> {
    const { definition, arming, call } = subject;
    if (!definition.mix) {
      const examined = await this.#examineAsItIs(subject, circumstances);
      return isLegacyForm(subject)
        ? { ...examined, result: asOfLegacyForm(examined.result) }
        : examined;
    }
    const { transport } = this.#launcher;
    return this.#mixes.examine(definition.mix, {
      transport,
      control: async (id) => this.control(id),
      examine: async (id, known) => {
        const described = await this.#runs.api.scenarios(id);
        const [part] = catalogCases(described, { tools: arming.tools, call }, transport);
        if (!part) throw new Error(`The server does not describe ${id}`);
        return { subject: part, ...(await this.#examineAsItIs(part, circumstances, known)) };
      },
      ruleOut: (judgement) => this.#ruleOut(subject, judgement, []),
    });
  }

  async #ruleOut(
    subject: RunnableCase,
    judgement: Judgement,
    controls: Control[],
  ): Promise<Examined> {
    const summary = await unattempted(this.#runs, this.#armingOf(subject));
    return { result: attemptResult(summary, judgement), controls };
  }

  /** The findings of `known` are not reported again, as those of its controls are not. */
  async #examineAsItIs(
    subject: RunnableCase,
    circumstances: Circumstances,
    known: Control[] = [],
  ): Promise<Examined> {
    const untried = whyNotTried(subject.definition, this.#launcher);
    const own = untried ? [] : await this.#controlsOf(subject);
    const ruledOut = untried ? notApplicable(untried) : heldBackBy(own, subject);
    const controls = [...new Set([...own, ...known])];
    if (ruledOut) return this.#ruleOut(subject, ruledOut, controls);
    // A finding in a used process is checked in a new one, which would take a long case twice as long.
    const { long } = subject.definition;
    const seen = await this.#confirmations.settle((fresh) =>
      this.#look(subject, controls, { ...circumstances, fresh: fresh || long }),
    );
    const { summary, rows, notes } = seen;
    const narrowed = await this.#narrowed(subject, seen.judgement, controls);
    const judgement = withValuesNamed(narrowed, subject.about);
    const result = { ...attemptResult(summary, judgement, rows), ...(notes && { notes }) };
    return { result, attempt: seen, controls };
  }

  /** A script has no family, so only the healthy server is its control. */
  async #controlsOf(subject: RunnableCase): Promise<Control[]> {
    const { controls = [HEALTHY] } = subject.definition;
    const known: Control[] = [];
    // One after another, since a client may have room for one run at a time.
    for (const id of isLegacyForm(subject) ? [...controls, LEGACY_CONTROL] : controls) {
      const control = await this.control(id, subject.arming.era);
      if (control) known.push(control);
    }
    return known;
  }

  /** Says which part of a case the client fails on, if it has several. */
  async #narrowed(subject: RunnableCase, judgement: Judgement, controls: Control[]) {
    const whole = judgement.findings.find(({ code }) => code === "rejects_legal");
    const failing: string[] = [];
    for (const { about, params } of (whole && subject.definition.parts) ?? []) {
      const arming = { ...subject.arming, params: { ...subject.arming.params, ...params } };
      const { findings } = (await this.#look({ ...subject, arming }, controls, {})).judgement;
      if (findings.some(({ cause }) => cause === whole?.cause)) failing.push(about);
    }
    if (!whole || failing.length === 0) return judgement;
    const parts = new Intl.ListFormat("en").format(failing);
    const evidence = `${whole.evidence} Given each part alone, it failed on ${parts}.`;
    const findings = judgement.findings.map((it) => (it === whole ? { ...it, evidence } : it));
    return { ...judgement, findings };
  }

  async #look(subject: RunnableCase, controls: Control[], given: Circumstances): Promise<Judged> {
    const { definition, call, stallParam } = subject;
    const { requestTimeoutMs } = this.#launcher;
    const plan = fitPlan(definition.plan, call);
    const seen = await attempt(this.#runs, this.#launcher, {
      ...given,
      arming: this.#armingOf(subject),
      plan: this.#givesClientIds && definition.needs === "signIn" ? withClientIds(plan) : plan,
      healthy: subject.about.id === HEALTHY ? "itself" : this.#healthy,
      watchLeaks: definition.expectations.length === 0 || watchesClose(definition.expectations),
      isolation: definition.needs === "healthyServer",
      prepare: this.#options.prepare,
    });
    // A driver has only now told its timeout, which the stall may not have outlasted.
    if (stallParam && requestTimeoutMs !== this.#launcher.requestTimeoutMs)
      return this.#look(subject, controls, given);
    if (seen.summary.rateLimited)
      return { ...seen, judgement: notJudged(PASSED_A_LIMIT), timedCauses: [], disturbed: false };

    const known = new Map(
      controls.flatMap(({ subject, result }) =>
        result.findings.map(({ cause }) => [cause, subject.about.id] as const),
      ),
    );
    const { judgement, ...doubts } = judge(definition, seen.transcript, known);
    if (seen.run.facts.dueExecutions > 0) judgement.reason ??= STILL_DUE;
    judgement.findings = withWire(judgement.findings, seen, this.#launcher.transport);
    return { ...seen, ...doubts, judgement };
  }

  #armingOf({ arming, about, stallParam }: RunnableCase) {
    const { requestTimeoutMs } = this.#launcher;
    const stall = stallParam &&
      requestTimeoutMs && { [stallParam]: requestTimeoutMs + STALL_MARGIN_MS };
    const label = `${this.#options.name} ${about.id}`;
    return {
      ...arming,
      ...(stall && { params: { ...arming.params, ...stall } }),
      markers: this.#markers,
      label,
    };
  }
}
