import { groupFindings } from "../../findings/finding.ts";
import { findingLines, type Suite, type Test } from "../report/tests.ts";
import { inertLine, some } from "../terminal.ts";
import type { CheckAttempt, CheckResult, Distribution } from "./bar.ts";

const VERDICTS = { met: "passed", unmet: "failure", error: "error", skipped: "skipped" } as const;

export function countResults(results: CheckResult[]) {
  const count = (wanted: CheckResult["status"]) =>
    results.filter(({ status }) => status === wanted).length;
  return {
    total: results.length,
    met: count("met"),
    unmet: count("unmet"),
    errors: count("error"),
    ...(count("skipped") > 0 && { skipped: count("skipped") }),
  };
}

export const findingsOf = ({ name, attempts }: Pick<CheckResult, "name" | "attempts">) => ({
  id: name,
  findings: attempts.flatMap((it) => it.findings ?? []),
});

export const testOf = (result: CheckResult): Test => ({
  name: result.name,
  verdict: VERDICTS[result.status],
  durationMs: result.durationMs,
  message: result.reasons.join("; "),
  lines: particulars(result),
});

/** The terminal has had the warnings before the first check ran. */
export const suiteOf = (name: string, results: CheckResult[]): Suite => ({
  name,
  classname: name,
  durationMs: results.reduce((sum, { durationMs }) => sum + durationMs, 0),
  tests: results.map((result) => ({
    ...testOf(result),
    lines: [
      ...particulars(result),
      ...result.warnings,
      ...groupFindings([findingsOf(result)])
        .flatMap(findingLines)
        .map(inertLine),
    ],
  })),
});

export function describeTotals(results: CheckResult[]): string {
  const { total, met, unmet, errors, skipped } = countResults(results);
  const rest =
    (errors > 0 ? `, ${errors} could not run` : "") + (skipped ? `, ${skipped} skipped` : "");
  return `${some(total, "check")}: ${met} met, ${unmet} unmet${rest}.`;
}

/** The attempts of such a gate are different probes, so their spread of times says little. */
export const isAudit = (attempts: CheckAttempt[]): boolean => attempts.some(({ probe }) => probe);

function particulars({
  name,
  status,
  reasons,
  notes = [],
  distribution,
  attempts,
}: CheckResult): string[] {
  const detail = attempts.find((attempt) => attempt.unmet.length > 0 && attempt.detail)?.detail;
  const { length: found } = groupFindings([findingsOf({ name, attempts })]);
  return [
    ...reasons,
    ...(status === "met" && found > 0 && isAudit(attempts)
      ? [`It passed with ${some(found, "finding")}. To fail on those too, add --fail-on.`]
      : []),
    ...(status === "unmet" && detail ? [`detail: ${detail}`] : []),
    ...(distribution && distribution.attempts > 1
      ? isAudit(attempts)
        ? [`${distribution.passed} of ${distribution.attempts} probes passed.`]
        : describeDistribution(distribution)
      : []),
    ...notes,
  ];
}

function describeDistribution({ attempts, passed, stalled, outcomes, durationMs }: Distribution) {
  const pairs = (values: Record<string, number>, unit = "") =>
    Object.entries(values)
      .map(([name, value]) => `${name} ${value}${unit}`)
      .join(", ");
  return [
    `${passed} of ${attempts} passed, ${stalled} stalled: ${pairs(outcomes)}`,
    pairs(durationMs, " ms"),
  ];
}
