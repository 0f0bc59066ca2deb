import { markup } from "../markup.ts";
import { inertLine, some } from "../terminal.ts";
import type { CheckResult, Distribution } from "./judge.ts";

const LABELS = { met: "PASS ", unmet: "FAIL ", error: "ERROR", skipped: "SKIP " };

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

export const describeResult = (result: CheckResult) =>
  [
    inertLine(`${LABELS[result.status]} ${result.name} (${result.durationMs} ms)`),
    ...particulars(result).map((line) => `      ${inertLine(line)}`),
  ].join("\n");

export function describeTotals(results: CheckResult[]): string {
  const { total, met, unmet, errors, skipped } = countResults(results);
  const rest =
    (errors > 0 ? `, ${errors} could not run` : "") + (skipped ? `, ${skipped} did not apply` : "");
  return `${some(total, "check")}: ${met} met, ${unmet} unmet${rest}.`;
}

function particulars({
  status,
  reasons,
  notes = [],
  distribution,
  attempts,
}: CheckResult): string[] {
  const detail = attempts.find((attempt) => attempt.unmet.length > 0 && attempt.detail)?.detail;
  return [
    ...reasons,
    ...(status === "unmet" && detail ? [`detail: ${detail}`] : []),
    ...(distribution && distribution.attempts > 1 ? describeDistribution(distribution) : []),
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

/** Some CI systems keep only the first test case of a name, so later ones are numbered. */
function distinct(names: string[]): string[] {
  const taken = new Set(names);
  return names.map((name, index) => {
    if (names.indexOf(name) === index) return name;
    let number = 2;
    while (taken.has(`${name} (${number})`)) number += 1;
    taken.add(`${name} (${number})`);
    return `${name} (${number})`;
  });
}

export function renderJunit(suite: string, results: CheckResult[]): string {
  const { total, unmet, errors, skipped = 0 } = countResults(results);
  const time = results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
  const totals = markup`tests="${total}" failures="${unmet}" errors="${errors}" skipped="${skipped}" time="${time}"`;
  const names = distinct(results.map(({ name }) => name));
  const cases = results.map((result, index) => {
    const { status, reasons, warnings, durationMs } = result;
    const name = names[index] ?? "";
    const text = [...particulars(result), ...warnings].join("\n");
    const message = reasons.join("; ");
    const body = {
      met: text && markup`<system-out>${text}</system-out>`,
      unmet: markup`<failure message="${message}">${text}</failure>`,
      error: markup`<error message="${message}">${text}</error>`,
      skipped: markup`<skipped message="${message}"/>`,
    }[status];
    return markup`
    <testcase name="${name}" classname="${suite}" time="${durationMs / 1000}">${body}</testcase>`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="misfire" ${totals}>
  <testsuite name="${suite}" ${totals}>${cases}
  </testsuite>
</testsuites>
`.text;
}
