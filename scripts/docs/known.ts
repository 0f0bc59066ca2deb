import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  causeRows,
  columnsOf,
  type Known,
  STATUS_WORDS,
  STATUSES,
  statusOf,
} from "../../clients/known.ts";
import { code, prose, table } from "./markdown.ts";

const all = globSync(join(import.meta.dirname, "../../clients/known/*.json")).map(
  (file): Known => JSON.parse(readFileSync(file, "utf8")),
);

function results(heading: string, columns: Known[]): string[] {
  const titles = columns.map(({ title }) => title);
  const findings = causeRows(columns).map(({ severity, title, example, counts }) => [
    severity,
    prose(title),
    code(example),
    ...counts.map((count) => (count === undefined ? "?" : count ? `**${count}**` : "")),
  ]);
  const coverage = STATUSES.map((status) => [
    STATUS_WORDS[status],
    ...columns.map(
      (known) =>
        `${Object.keys(known.cases).filter((id) => statusOf(known, id) === status).length}`,
    ),
  ]);
  return [
    `## ${heading}`,
    table(["Severity", "Finding", "As in", ...titles], findings),
    table(["Cases", ...titles], coverage),
  ];
}

function page(kind: Known["kind"], title: string, method: string): string {
  const overHttp = columnsOf(all, kind, "http");
  const versions = table(
    ["Name", "Version", ...Object.keys(overHttp[0]?.setting ?? {})],
    overHttp.map(({ title, version, setting }) => [
      title,
      version,
      ...Object.values(setting).map(code),
    ]),
  );
  const lead = `\`npm run docs\` writes this page from [clients/known](../clients/known). ${method} A number is how many cases showed the finding. An empty cell means that such a case was judged and did not show it, and \`?\` that none could be judged or was swept.`;
  const parts = [
    `# ${title}`,
    lead,
    ...results("Over HTTP", overHttp),
    ...results("Over stdio", columnsOf(all, kind, "stdio")),
    "## Versions",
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
