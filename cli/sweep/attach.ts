/** Tells the server each case's result, so that the console can show it beside the case's run. */

import type { Verdict } from "../../core/verdict.ts";
import type { Api } from "../api.ts";
import { type AttemptResult, attemptsOf, type CaseResult } from "../attempt/result.ts";
import { describeError } from "../errors.ts";
import { note } from "../terminal.ts";

const PER_REQUEST = 100;

/** Evidence and reasons quote the client, so they stay here. */
const verdictOf = ({ status, findings }: AttemptResult): Verdict => ({
  status,
  findings: findings.map(({ cause, title, severity, basis, spec, why, remedy }) => ({
    ...{ cause, title, severity, basis, spec, why, remedy },
  })),
});

/** The report is complete without this, so a failure is only noted. */
export async function attachVerdicts(api: Api, cases: CaseResult[]): Promise<void> {
  const verdicts = cases
    .flatMap((each) => attemptsOf<AttemptResult>(each))
    .map((attempt) => ({ run: attempt.runId, ...verdictOf(attempt) }));
  try {
    while (verdicts.length > 0)
      await api.request("PUT", "/api/verdicts", { verdicts: verdicts.splice(0, PER_REQUEST) });
  } catch (error) {
    note(`The console will not show this sweep's findings. ${describeError(error)}`);
  }
}
