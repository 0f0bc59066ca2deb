import { readPublished } from "../../cli/report/elsewhere.ts";
import { causeRows, columnsOf, countOf, type Known, STATUS_WORDS } from "../../clients/known.ts";
import { currentDigests } from "../../clients/publish/digest.ts";
import traces from "../../clients/traces.json" with { type: "json" };
import { BASIS_NAMES, STATUSES } from "../../core/codes.ts";
import { code, prose, table } from "./markdown.ts";

const all = readPublished();

const digests = currentDigests();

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

/** Where each high and medium finding comes from, for software whose source has been read. */
function causes(columns: Known[]): string[] {
  const byCause: Record<string, { who: string[]; where: string }[]> = traces;
  const traced = new Set(Object.values(byCause).flatMap((all) => all.flatMap(({ who }) => who)));
  const read = columns.filter(({ id, kind }) => kind !== "agent" || traced.has(id));
  const rows = causeRows(read).flatMap(({ cause, title }) => {
    const affected = read.filter((known) => (known.causes[cause]?.severity ?? "low") !== "low");
    const whereIn = ({ id }: Known) =>
      byCause[cause]?.find(({ who }) => who.includes(id))?.where ?? "Not traced yet.";
    return [...Map.groupBy(affected, whereIn)].map(([where, group]) => [
      prose(group[0]?.causes[cause]?.title ?? title),
      [...new Set(group.map((known) => known.title))].join("; "),
      where.replaceAll("|", "\\|"),
    ]);
  });
  return [
    "## Causes",
    "Where the high and medium findings come from in the source. The tracing is model-labelled.",
    table(["Finding", "Who", "Where"], rows),
  ];
}

function page(kind: Known["kind"], title: string): string {
  const [overHttp, overStdio] = [columnsOf(all, kind, "http"), columnsOf(all, kind, "stdio")];
  const versions = table(
    ["Name", "Version", "Transport", "Swept", "Digest", "About"],
    [...overHttp, ...overStdio].map((known) => [
      known.title,
      known.version,
      known.transport,
      known.date,
      `${code(known.digest)}${known.digest === digests[kind] ? "" : ", **stale**"}`,
      [
        prose(known.about),
        ...Object.entries(known.setting).map(([name, value]) => `${name}: ${code(value)}.`),
      ].join(" "),
    ]),
  );
  const lead = `\`npm run docs\` writes this page from [clients/known](../clients/known). [The method](clients.md#method) has its own page. The example is the most common form of a finding, and [Causes](#causes) has each one's own. A number is how many cases showed the finding. An empty cell means that such a case was judged and did not show it, and \`?\` that none could be judged or was swept. MUST and SHOULD are the specification's words. Where a finding has two bases, the rule is in only some of the revisions that these clients speak.`;
  const parts = [
    `# ${title}`,
    lead,
    ...results("Over HTTP", overHttp),
    ...results("Over stdio", overStdio),
    ...causes([...overHttp, ...overStdio]),
    "## Versions",
    "The transport is the one on which Misfire is reached. The digest is of the cases and the judge that gave the results. They are stale if either has changed since.",
    versions,
  ];
  return `${parts.join("\n\n")}\n`;
}

export const clientResultsPage = page("client", "How real clients did");
export const agentResultsPage = page("agent", "How agents did");
export const gatewayResultsPage = page("gateway", "How gateways did");
