import { BASIS_NAMES } from "../../core/codes.ts";
import { inert, inertLine } from "../terminal.ts";
import { describeSightings } from "./elsewhere.ts";
import type { Report, ReportedFinding } from "./model.ts";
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
  remedyOf,
} from "./words.ts";

/** For a job summary or a bug report. */
export function renderMarkdown(report: Report): string {
  const { command, version, stopped, notes, findings } = report;
  const baseline = describeBaseline(report);
  const failure = describeFailure(report);
  const blocks = [
    "# Misfire sweep",
    codeBlock(command),
    (findings.length > 0 || !stopped) && `**${describeFindings(report)}**`,
    stopped && `> **The sweep stopped.** ${text(stopped.message)}`,
    ...findings.map(findingSection),
    "## Totals",
    `**${text(describeTotals(report))}**`,
    failure && text(failure),
    bullets(notes),
    ...(baseline ? ["## Baseline", text(baseline.headline), bullets(baseline.lines)] : []),
    ...gapsOf(report).map(gapSection),
    caseTable(report),
    `Swept by Misfire ${version} at ${report.startedAt}.`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function findingSection(finding: ReportedFinding): string {
  const { severity, title, code, cases, evidence, why, basis, spec, rerun } = finding;
  const elsewhere = describeSightings(finding.knownIn);
  return [
    `## ${severity.toUpperCase()}: ${text(title)}${finding.new ? " (new)" : ""}`,
    "",
    `- **What happened:** ${text(evidence)}`,
    `- **Why it matters:** ${text(why)}`,
    `- **What to do:** ${text(remedyOf(finding))}`,
    ...(elsewhere ? [`- **Known elsewhere:** ${text(elsewhere)}`] : []),
    `- **Basis:** ${BASIS_NAMES[basis]}${link(spec)}`,
    `- **Cases:** ${text(listSome(cases, 10))} (\`${code}\`)`,
    "",
    codeBlock(rerun),
  ].join("\n");
}

const gapSection = ({ title, reasons }: Gap) =>
  `## ${title}\n\n${bullets(
    reasons.map(({ reason, cases }) => `${listSome(cases, 5)}: ${reason}`),
  )}`;

function caseTable({ cases }: Report): string {
  const rows = cases.map((each) => [each.id, describeStatus(each), describeConduct(each)]);
  return [
    "<details><summary>All cases</summary>",
    "",
    table([["Case", "Result", "What the client did"], ...rows]),
    "",
    "</details>",
  ].join("\n");
}

/** The first row is the head. */
export function table(rows: string[][]): string {
  const lines = rows.map((cells) => `| ${cells.map(text).join(" | ")} |`);
  return lines.toSpliced(1, 0, `|${"---|".repeat(rows[0]?.length ?? 0)}`).join("\n");
}

export const bullets = (lines: string[]) => lines.map((line) => `- ${text(line)}`).join("\n");

const link = (url: string) =>
  url.startsWith("https://") ? `, [the clause](<${encodeURI(url)}>)` : "";

/** Text that makes no markup or link. GitHub finds a mention even behind a backslash. */
export const text = (value: string) =>
  inertLine(value)
    .replace(/[\\`*[\]<>&|~#$!]|\b_|_\b|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replaceAll("@", "@&#8203;");

/** Its fence is longer than any run of backticks inside. */
export function codeBlock(command: string, language = "sh"): string {
  const longest = Math.max(2, ...(command.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${inert(command)}\n${fence}`;
}
