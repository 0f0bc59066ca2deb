import { BASIS_NAMES } from "../../core/codes.ts";
import { inert, inertLine } from "../terminal.ts";
import { version } from "../version.ts";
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
  NO_WIRE,
  remedyOf,
} from "./words.ts";

/** For a job summary or a bug report. */
export function renderMarkdown(report: Report): string {
  const { command, stopped, notes, findings } = report;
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
    `Swept by Misfire ${report.version} at ${report.startedAt}.`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** A section can be sent to a maintainer as it is. */
export function findingSection(finding: ReportedFinding): string {
  const { severity, title, code, cases, evidence, why, basis, spec, rerun, context, wire } =
    finding;
  const item = (name: string, value: string | undefined) =>
    value && `- **${name}:** ${text(value)}`;
  const items = [
    context && `- **Software:** ${codeSpan(context.software)}`,
    item("What the server did", context?.fault),
    item("What happened", evidence),
    item("What a correct client does", context?.expected),
    item("Why it matters", why),
    item("What to do", remedyOf(finding)),
    item("Known elsewhere", describeSightings(finding.knownIn)),
    `- **Basis:** ${BASIS_NAMES[basis]}${link(spec)}`,
    `- **Cases:** ${text(listSome(cases, 10))} (\`${code}\`)`,
  ];
  const details = context && [
    context.steps.length > 0 && `The application's steps:\n\n${bullets(context.steps)}`,
    wire
      ? `<details><summary>On the wire</summary>\n\n${codeBlock(wire, "text")}\n\n</details>`
      : NO_WIRE,
    TO_REPRODUCE,
  ];
  return [
    `## ${severity.toUpperCase()}: ${text(title)}${finding.new ? " (new)" : ""}`,
    items.filter(Boolean).join("\n"),
    ...(details ?? []),
    codeBlock(rerun),
  ]
    .filter(Boolean)
    .join("\n\n");
}

const TO_REPRODUCE = `To reproduce it you need Node 20 or later, the software above, and Misfire ${version}, an MCP server that fails on command. In a clone of Misfire, \`node bin/misfire.js\` stands for \`misfire\`, and installs all that it needs. Then run:`;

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

/** A package's name must stay as it is, to be copied. */
const codeSpan = (value: string) => `\`${inertLine(value).replaceAll("`", "'")}\``;

/** Its fence is longer than any run of backticks inside. */
export function codeBlock(command: string, language = "sh"): string {
  const longest = Math.max(2, ...(command.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${inert(command)}\n${fence}`;
}
