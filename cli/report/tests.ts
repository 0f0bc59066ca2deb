/** Results as tests that pass or fail, which is how CI systems and a check's output show them. */

import { BASIS_NAMES } from "../../core/codes.ts";
import type { Finding } from "../../findings/finding.ts";
import { type AttemptResult, attemptsOf } from "../attempt/result.ts";
import { inertLine } from "../terminal.ts";
import type { Report, ReportedCase } from "./model.ts";
import { describeStatus, remedyOf } from "./words.ts";

export interface Test {
  name: string;
  verdict: "passed" | "failure" | "error" | "skipped";
  durationMs?: number;
  /** Why it did not pass, in one line. */
  message?: string;
  lines?: string[];
}

export interface Suite {
  name: string;
  classname: string;
  durationMs: number;
  tests: Test[];
}

/** A test for each case of a sweep. Only a clean case passes. */
export function suiteOf(report: Report): Suite {
  const { cases, notRun, stopped, durationMs } = report;
  const tests: Test[] = [
    ...cases.map((each) => testOf(each, report)),
    ...notRun.map(
      (name): Test => ({ name, verdict: "skipped", message: "Not run: the sweep stopped." }),
    ),
  ];
  const unswept = report.baseline?.changes.filter(({ id }) =>
    cases.every((each) => each.id !== id),
  );
  for (const { id: name, change } of unswept ?? [])
    tests.push({
      name,
      verdict: report.failing?.includes(name) ? "failure" : "skipped",
      message: `It ${change}`,
    });
  if (stopped) tests.push({ name: "sweep", verdict: "error", message: stopped.message });
  return { name: "misfire sweep", classname: "misfire.sweep", durationMs, tests };
}

/** Under `--fail-on` or `--baseline`, the failures are the cases that make the sweep exit 1. */
function testOf(result: ReportedCase, { failing, baseline }: Report): Test {
  const { id: name, status, findings, rerun } = result;
  const durationMs = attemptsOf<AttemptResult>(result).reduce(
    (sum, { client }) => sum + client.durationMs,
    0,
  );
  const fails = failing?.includes(name) ?? status === "findings";
  if (status === "clean" && !fails) return { name, durationMs, verdict: "passed" };

  const changes = (baseline?.changes ?? [])
    .filter(({ id }) => id === name)
    .map(({ change }) => `Changed: ${change}`);
  const lines = [
    ...[...findings.flatMap(findingLines), ...changes].map(inertLine),
    `Rerun: ${rerun}`,
  ];
  const summary = describeStatus(result);
  const message =
    status === "findings"
      ? `${fails ? "" : "Findings that do not fail the sweep: "}${summary}`
      : fails
        ? changes.join("; ")
        : summary;
  return { name, durationMs, verdict: fails ? "failure" : "skipped", message, lines };
}

export function findingLines(finding: Finding): string[] {
  const { severity, code, title, evidence, why, basis, spec } = finding;
  return [
    `${severity.toUpperCase()} ${code}: ${title}`,
    `What happened: ${evidence}`,
    `Why it matters: ${why}`,
    `What to do: ${remedyOf(finding)}`,
    `Basis: ${BASIS_NAMES[basis]} ${spec}`.trim(),
    "",
  ];
}
