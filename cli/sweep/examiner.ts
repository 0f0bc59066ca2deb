import {
  type Judgement,
  judge,
  notApplicable,
  planFor,
  planForModel,
  whyNotTried,
} from "../../findings/index.ts";
import { needsSecondLook, seenTwice } from "../agents/control.ts";
import { DriverPool } from "../process/driver-pool.ts";
import { PASSED_A_LIMIT, type Trials } from "../trials.ts";
import { type Attempt, attemptClient, type Client, type Sighting } from "./attempt.ts";
import { CONTROL, type SweepCase } from "./cases.ts";
import {
  isWorse,
  mayRejectMarkers,
  oddities,
  trusted,
  whyFailed,
  whyUpstreamFailed,
} from "./control.ts";
import { type JudgedAttempt, judgedAttempt, type Status, statusOf } from "./result.ts";

const RATE_LIMITED: Judgement = {
  applicable: true,
  reached: true,
  reason: PASSED_A_LIMIT,
  findings: [],
  unjudged: [],
};
const PASSES: Status[] = ["clean", "inapplicable"];
const NO_MARKERS =
  "The command fails when a result has a marker in it, so results have none, and lost content cannot show.";

/** Runs one client on one case after another, and judges it by how it did on the control case. */
export class Examiner {
  readonly #trials: Trials;
  readonly #client: Client;
  #markers = true;
  #pool: DriverPool | undefined;
  #healthy: { control: SweepCase; sighting: Sighting } | undefined;

  constructor(trials: Trials, client: Client) {
    this.#trials = trials;
    this.#client = client;
  }

  async calibrate(control: SweepCase) {
    let sighting = await this.#watch(control);
    if (mayRejectMarkers(sighting)) {
      const unmarked = await this.#watch(control, { markers: false });
      this.#markers = unmarked.attempt.client.exit !== 0;
      if (!this.#markers) sighting = unmarked;
    }
    this.#healthy = { control, sighting };
    const attempt = this.#judge(control, sighting);
    const notes = this.#markers ? oddities(sighting) : [NO_MARKERS];
    const ofClient = whyFailed(sighting, attempt.findings);
    if (!ofClient) return { attempt, notes };
    const ofUpstream = whyUpstreamFailed(sighting);
    const failure = ofUpstream
      ? `The sweep stopped at ${CONTROL}, by the upstream's failure. ${ofUpstream}`
      : `The client failed ${CONTROL}, where the server is healthy, so the sweep stopped. ${ofClient}`;
    const failed = { ...attempt, reason: attempt.reason ?? ofUpstream ?? ofClient };
    return { attempt: { ...failed, status: statusOf(failed) }, failure, notes };
  }

  /** Has a client that proved to be a driver started from a pool. Says whether it did. */
  openPool(): boolean {
    const healthy = this.#healthy?.sighting.evidence;
    if (healthy?.kind === "driver") this.#pool = new DriverPool(healthy.hello.reusable === true);
    return this.#pool !== undefined;
  }

  close(): void {
    this.#pool?.close();
  }

  async examine(each: SweepCase): Promise<JudgedAttempt> {
    const sighting = await this.#watch(each);
    const first = this.#judge(each, sighting);
    const passed = sighting.evidence.kind === "driver" && PASSES.includes(first.status);
    // An earlier case may have left something in the process, so only a new one can show a defect.
    if (sighting.reused && !passed)
      return this.#judge(each, await this.#watch(each, { fresh: true }));
    if (!this.#client.model || !needsSecondLook(first)) return first;
    const second = this.#judge(each, await this.#watch(each));
    const { applicable, reached, reason, findings, unjudged } = seenTwice(first, second);
    return judgedAttempt(
      sighting.attempt,
      { applicable, reached, reason, findings, unjudged },
      sighting.rows,
    );
  }

  /** Whether the client still does as well on the control case as it did at first. */
  async stillWorks(): Promise<boolean> {
    if (!this.#healthy) return true;
    return !isWorse(await this.#watch(this.#healthy.control), this.#healthy.sighting);
  }

  #watch(
    { arming, about, definition, call }: SweepCase,
    { markers = this.#markers, fresh = false } = {},
  ) {
    const plan = planFor(definition, call);
    const healthy = this.#healthy?.sighting.evidence;
    const model = this.#client.model && {
      ...this.#client.model,
      control: healthy?.kind === "agent" ? healthy.steps : undefined,
    };
    const { transport = "http" } = this.#client;
    const skip =
      definition && whyNotTried(definition, transport, model !== undefined) !== undefined;
    const watchLeaks = definition?.expectations.some(({ rule }) => rule === "closes") ?? true;
    return attemptClient(
      this.#trials,
      { ...arming, markers, label: `sweep ${about.id}` },
      {
        ...this.#client,
        pool: this.#pool,
        fresh,
        model,
        skip,
        watchLeaks,
        plan: model ? planForModel(plan) : plan,
      },
    );
  }

  #judge({ definition }: SweepCase, { attempt, evidence, ...seen }: Sighting): JudgedAttempt {
    const { rows, transport = "http" } = seen;
    const client = trusted(evidence, this.#healthy?.sighting);
    const untried = definition && whyNotTried(definition, transport, Boolean(this.#client.model));
    const judgement =
      (untried && notApplicable(untried)) ||
      (attempt.rateLimited ? RATE_LIMITED : judge({ ...seen, case: definition, client }));
    const reason = judgement.reason ?? whyIncomplete(attempt);
    return judgedAttempt(attempt, { ...judgement, reason }, rows);
  }
}

/** An attempt that was not seen to its end can have findings, but cannot be called clean. */
function whyIncomplete({ client: { flaw, steps, exit }, facts }: Attempt): string | undefined {
  if (steps && exit === null && !steps.some((step) => step.do === "close")) {
    return "The client was killed before the end of its plan. Give a longer --timeout.";
  }
  if (facts.dueExecutions > 0) {
    return "A tool had still to run when the sweep stopped waiting. Shorten the case's delay.";
  }
  return flaw;
}
