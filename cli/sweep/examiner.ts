import { type Judgement, judge, planFor } from "../../findings/index.ts";
import type { Trials } from "../trials.ts";
import { attemptClient, type Client, type Sighting } from "./attempt.ts";
import type { SweepCase } from "./cases.ts";
import { trusted } from "./control.ts";
import { type JudgedAttempt, judgedAttempt } from "./result.ts";

const RATE_LIMITED: Judgement = {
  applicable: true,
  reached: true,
  reason: "The client passed the server's rate limit by itself. Run it on a local server.",
  findings: [],
  unjudged: [],
};

/** Runs the client once on a case, with markers and the case's plan. */
export function watch(trials: Trials, each: SweepCase, client: Client): Promise<Sighting> {
  const arming = { ...each.arming, markers: true, label: `sweep ${each.about.id}` };
  return attemptClient(trials, arming, { ...client, plan: planFor(each.definition, each.call) });
}

/** Judges a sighting by that of the control case, and keeps of it only what a report needs. */
export function examine(
  each: SweepCase,
  sighting: Sighting,
  healthy: Sighting | undefined,
): JudgedAttempt {
  const { attempt, run, rows, evidence } = sighting;
  const judgement = attempt.rateLimited
    ? RATE_LIMITED
    : judge({ case: each.definition, run, rows, client: trusted(evidence, healthy) });
  const reason = judgement.reason ?? attempt.client.flaw ?? stillDue(sighting);
  return judgedAttempt(attempt, { ...judgement, reason }, rows);
}

/** A tool that has still to run might run twice, so such a case cannot be called clean. */
const stillDue = ({ run }: Sighting) =>
  Object(run.facts).dueExecutions > 0
    ? "A tool had still to run when the sweep stopped waiting, so its executions are not final."
    : undefined;
