import { join, relative } from "node:path";
import { styleText } from "node:util";
import type { Severity } from "../../core/codes.ts";
import { BASIS_NAMES } from "../../core/codes.ts";
import { packageRoot } from "../package-root.ts";
import { inert, inertLine, inertLines, note, printTable, some, wrap } from "../terminal.ts";
import { describeSightings } from "./elsewhere.ts";
import type { Report, ReportedFinding } from "./model.ts";
import type { Test } from "./tests.ts";
import {
  describeBaseline,
  describeConduct,
  describeFailure,
  describeFindings,
  describeStatus,
  describeTotals,
  type Gap,
  gapsOf,
  listSome,
  seeExample,
} from "./words.ts";

const WIDTH = 80;
const LABEL_WIDTH = 8;
const MAX_REASONS = 3;
const COLOURS = { high: "red", medium: "yellow", low: "cyan" } as const satisfies Record<
  Severity,
  string
>;

/** Prints a sweep's findings, what it could not tell, and its totals. */
export function printReport(report: Report, { table = false }): void {
  if (table) printCases(report);
  const { findings, stopped } = report;
  const baseline = describeBaseline(report);
  const failure = describeFailure(report);
  const blocks = [
    findings.length > 0 || !stopped ? [styleText("bold", describeFindings(report))] : [],
    ...findings.map(findingLines),
    stopped?.cause === "control" ? [] : gapsOf(report).flatMap(gapLines),
    report.notes.flatMap((text) => paragraph(text)),
    baseline
      ? [baseline.headline, ...baseline.lines.flatMap((line) => paragraph(line, "  ", "    "))]
      : [],
    [styleText("bold", describeTotals(report)), ...(failure ? [failure] : [])],
  ];
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  console.log(texts.join("\n\n"));
  if (stopped) note(`\n${inertLines(stopped.message)}`);
}

const LABELS = { passed: "PASS", failure: "FAIL", error: "ERROR", skipped: "SKIP" };

export function printTest({ name, verdict, durationMs, lines = [] }: Test): void {
  console.log(inertLine(`${LABELS[verdict].padEnd(5)} ${name} (${durationMs} ms)`));
  for (const line of lines) console.log(`      ${inertLine(line)}`);
}

export function printFindings(findings: ReportedFinding[]): void {
  for (const finding of findings) console.log(`\n${findingLines(finding).join("\n")}`);
}

function printCases({ cases }: Report) {
  printTable([
    ["CASE", "RESULT", "WHAT THE CLIENT DID"],
    ...cases.map((each) => [each.id, describeStatus(each), describeConduct(each)]),
  ]);
  console.log();
}

function findingLines(finding: ReportedFinding): string[] {
  const { severity, title, cases, evidence, why, remedy, repair, basis, spec, rerun } = finding;
  const elsewhere = describeSightings(finding.knownIn);
  const margin = " ".repeat(LABEL_WIDTH);
  const label = (text: string) => styleText("dim", `  ${text}`.padEnd(LABEL_WIDTH));
  const field = (name: string, text: string) =>
    toWidth(text, LABEL_WIDTH).map((line, index) => `${index === 0 ? label(name) : margin}${line}`);
  const badge = styleText(["bold", COLOURS[severity]], severity.toUpperCase().padEnd(LABEL_WIDTH));
  return [
    ...toWidth(`${title}${finding.new ? " (new)" : ""}`, LABEL_WIDTH).map(
      (line, index) => `${index === 0 ? badge : margin}${styleText("bold", line)}`,
    ),
    ...field("In", listSome(cases, cases.length > 2 ? 1 : 2)),
    ...field("Seen", evidence),
    ...field("Why", why),
    ...field("Fix", remedy),
    // A path, a URL or a command that is broken over lines can no longer be clicked or pasted.
    ...(repair ? [`${margin}${seeExample(inertLine(pathTo(repair)))}`] : []),
    ...(elsewhere ? field("Also", elsewhere) : []),
    `${label("Basis")}${BASIS_NAMES[basis]}${spec && `: ${inertLine(spec)}`}`,
    `${label("Rerun")}${inert(rerun)}`,
  ];
}

function gapLines({ title, reasons }: Gap): string[] {
  const hidden = reasons.length - MAX_REASONS;
  return [
    title,
    ...reasons
      .slice(0, MAX_REASONS)
      .flatMap(({ reason, cases }) => paragraph(`${listSome(cases, 1)}: ${reason}`, "  ", "    ")),
    ...(hidden > 0 ? [`  For ${some(hidden, "more reason")}, add --table.`] : []),
  ];
}

const toWidth = (text: string, margin: number) =>
  wrap(inertLine(text), Math.max(40, Math.min(WIDTH, process.stdout.columns || WIDTH)) - margin);

export const paragraph = (text: string, first = "", rest = "  ") =>
  toWidth(text, rest.length).map((line, index) => `${index === 0 ? first : rest}${line}`);

function pathTo(file: string): string {
  const path = join(packageRoot, file);
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near;
}
