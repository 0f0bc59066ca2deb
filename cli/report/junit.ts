import type { Finding } from "../../findings/types.ts";
import { markup } from "../markup.ts";
import { attemptsOf, type JudgedAttempt } from "../sweep/result.ts";
import { inertLine } from "../terminal.ts";
import type { Report, ReportedCase } from "./model.ts";
import { BASIS_NAMES, describeStatus, repairOf } from "./words.ts";

interface Test {
  name: string;
  seconds?: number;
  /** Absent for a pass. */
  verdict?: { kind: "failure" | "error" | "skipped"; message: string; lines?: string[] };
}

/** A test for each case. Only a clean case passes. */
export function renderJunit(report: Report): string {
  const { cases, notRun, stopped } = report;
  const tests: Test[] = [
    ...cases.map((each) => testOf(each, report)),
    ...notRun.map(
      (name): Test => ({
        name,
        verdict: { kind: "skipped", message: "Not run: the sweep stopped." },
      }),
    ),
  ];
  if (stopped) tests.push({ name: "sweep", verdict: { kind: "error", message: stopped.message } });

  const count = (kind: string) => tests.filter(({ verdict }) => verdict?.kind === kind).length;
  const totals = markup`tests="${tests.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}" time="${report.durationMs / 1000}"`;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="misfire" ${totals}>
  <testsuite name="misfire sweep" ${totals}>${tests.map(element)}
  </testsuite>
</testsuites>
`.text;
}

/** Under `--fail-on` or `--baseline`, the failures are the cases that make the sweep exit 1. */
function testOf(result: ReportedCase, { failing, baseline }: Report): Test {
  const { id: name, status, findings, rerun } = result;
  const attempts = attemptsOf<JudgedAttempt>(result);
  const seconds = attempts.reduce((sum, { client }) => sum + client.durationMs, 0) / 1000;
  const fails = failing?.includes(name) ?? status === "findings";
  if (status === "clean" && !fails) return { name, seconds };

  const changes = (baseline?.changes ?? [])
    .filter(({ id }) => id === name)
    .map(({ change }) => `Changed: ${change}`);
  const lines = [
    ...[...findings.flatMap(findingLines), ...changes].map(inertLine),
    `Rerun: ${rerun}`,
  ];
  const summary = describeStatus(result);
  if (fails) {
    const message = status === "findings" ? summary : changes.join("; ");
    return { name, seconds, verdict: { kind: "failure", message, lines } };
  }
  const message =
    status === "findings" ? `Findings that do not fail the sweep: ${summary}` : summary;
  return { name, seconds, verdict: { kind: "skipped", message, lines } };
}

function findingLines(finding: Finding): string[] {
  const { severity, code, title, evidence, why, remedy, basis, spec } = finding;
  const repair = repairOf(finding);
  return [
    `${severity.toUpperCase()} ${code}: ${title}`,
    `What happened: ${evidence}`,
    `Why it matters: ${why}`,
    `What to do: ${remedy}${repair ? ` See ${repair}.` : ""}`,
    `Basis: ${BASIS_NAMES[basis]} ${spec}`,
    "",
  ];
}

function element({ name, seconds = 0, verdict }: Test) {
  const body =
    verdict &&
    markup`<${verdict.kind} message="${inertLine(verdict.message)}">${verdict.lines?.join("\n")}</${verdict.kind}>`;
  return markup`
    <testcase name="${name}" classname="misfire.sweep" time="${seconds}">${body}</testcase>`;
}
