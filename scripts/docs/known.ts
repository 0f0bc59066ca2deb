import { readPublished } from "../../cli/report/elsewhere.ts";
import { causeRows, columnsOf, countOf, type Known, STATUS_WORDS } from "../../clients/known.ts";
import { currentDigest } from "../../clients/publish/digest.ts";
import { BASIS_NAMES, STATUSES } from "../../core/codes.ts";
import { code, prose, table } from "./markdown.ts";

const all = readPublished();

const digest = currentDigest();

function results(heading: string, columns: Known[]): string[] {
  const titles = columns.map(({ title }) => title);
  const findings = causeRows(columns).map(({ severity, title, bases, example, counts }) => [
    severity,
    prose(title),
    bases.map((basis) => BASIS_NAMES[basis]).join(", or "),
    code(example),
    ...counts.map((count) => (count === undefined ? "?" : count ? `**${count}**` : "")),
  ]);
  const coverage = STATUSES.map((status) => [
    STATUS_WORDS[status],
    ...columns.map((known) => `${countOf(known, status)}`),
  ]);
  return [
    `## ${heading}`,
    table(["Severity", "Finding", "Basis", "As in", ...titles], findings),
    table(["Cases", ...titles], coverage),
  ];
}

function page(kind: Known["kind"], title: string, method: string): string {
  const [overHttp, overStdio] = [columnsOf(all, kind, "http"), columnsOf(all, kind, "stdio")];
  const versions = table(
    ["Name", "Version", "Transport", "Swept", "Digest", "Setting"],
    [...overHttp, ...overStdio].map((known) => [
      known.title,
      known.version,
      known.transport,
      known.date,
      `${code(known.digest)}${known.digest === digest ? "" : ", **stale**"}`,
      Object.entries(known.setting)
        .map(([name, value]) => `${name}: ${code(value)}`)
        .join(". "),
    ]),
  );
  const lead = `\`npm run docs\` writes this page from [clients/known](../clients/known). ${method} A number is how many cases showed the finding. An empty cell means that such a case was judged and did not show it, and \`?\` that none could be judged or was swept. MUST and SHOULD are the specification's words. Where a finding has two bases, the rule is in only some of the revisions that these clients speak.`;
  const parts = [
    `# ${title}`,
    lead,
    ...results("Over HTTP", overHttp),
    ...results("Over stdio", overStdio),
    "## Versions",
    "The digest is of the cases and the judge that gave the results. They are stale if either has changed since.",
    versions,
  ];
  return `${parts.join("\n\n")}\n`;
}

export const clientResultsPage = page(
  "client",
  "How real clients did",
  "[Real clients](clients.md) has the method, and the causes.",
);
export const agentResultsPage = page(
  "agent",
  "How agents did",
  "[Agents](agents.md#what-the-agents-did) has the method.",
);
export const gatewayResultsPage = page(
  "gateway",
  "How gateways did",
  "[Gateways](gateways.md#what-real-gateways-did) has the method, and the causes. The transport is that of the upstream.",
);
