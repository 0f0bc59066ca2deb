/** A client that speaks both eras chooses the modern one, so its legacy code needs a case's second form. */

import { STATUSES } from "../../core/codes.ts";
import type { RunnableCase } from "./cases.ts";
import type { AttemptResult } from "./result.ts";

/** The healthy server of the legacy era alone. */
export const LEGACY_CONTROL = "mixed:legacy";

export const legacyFormOf = (subject: RunnableCase): RunnableCase => ({
  ...subject,
  arming: { ...subject.arming, era: "legacy" },
});

export const isLegacyForm = ({ arming }: RunnableCase): boolean => arming.era === "legacy";

/** So that a report says which form showed it. */
export function asOfLegacyForm(result: AttemptResult): AttemptResult {
  const said = (text: string) => `On a server of the legacy era: ${text}`;
  return {
    ...result,
    era: "legacy",
    ...(result.reason && { reason: said(result.reason) }),
    findings: result.findings.map((it) => ({ ...it, evidence: said(it.evidence) })),
    unjudged: result.unjudged.map((it) => ({ ...it, reason: said(it.reason) })),
  };
}

/** One result for both forms of a case: that of the form which did worse, with the findings of both. */
export function ofBothForms(usual: AttemptResult, legacy?: AttemptResult): AttemptResult {
  if (!legacy?.applicable) return usual;
  const isWorse = STATUSES.indexOf(legacy.status) < STATUSES.indexOf(usual.status);
  const [shown, other] = isWorse || !usual.applicable ? [legacy, usual] : [usual, legacy];
  const more = other.findings.filter(
    ({ cause }) => !shown.findings.some((it) => it.cause === cause),
  );
  return { ...shown, findings: [...shown.findings, ...more] };
}
