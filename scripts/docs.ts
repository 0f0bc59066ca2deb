// Writes docs/scenarios.md from the scenarios' definitions. With --check, fails if it is stale.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runnerImport } from "vite";
import type { Case, ScenarioInfo } from "../worker/types.ts";

const FILE = join(import.meta.dirname, "../docs/scenarios.md");

// Node cannot run the Worker's TypeScript as it is, so Vite loads it.
const { module } = await runnerImport<typeof import("../worker/scenarios/index.ts")>(
  join(import.meta.dirname, "../worker/scenarios/index.ts"),
);
const all = module.describeScenarios();

const code = (text: string) => `\`${text}\``;
const prose = (text: string) => text.replace(/[|*<]/g, "\\$&");

const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

/** Revisions that agree are named together, each as a link to its own clause. */
function legality({ legality, specs }: Case): string {
  const links = new Map(Object.entries(specs));
  const groups = Map.groupBy(Object.entries(legality), ([, label]) => label);
  return Array.from(
    groups,
    ([label, group]) =>
      `${label} in ${group.map(([revision]) => `[${revision}](${links.get(revision)})`).join(", ")}`,
  ).join("; ");
}

function section(scenario: ScenarioInfo): string {
  const { id, title, summary, correctClient, paramsSchema, defaults, cases } = scenario;
  const params = Object.entries<{ description?: string; enum?: string[] }>(
    Object(paramsSchema.properties),
  )
    .filter(([name]) => name !== "kind")
    .map(([name, { description = "", enum: values }]) => {
      const choices = values ? ` One of ${values.map(code).join(", ")}.` : "";
      return [
        code(name),
        name in defaults ? code(JSON.stringify(defaults[name])) : "",
        prose(description) + choices,
      ];
    });
  const kinds = cases.map((each) => [
    code(String(each.params.kind)),
    prose(each.summary) +
      (each.correctClient === correctClient
        ? ""
        : ` **A correct client:** ${prose(each.correctClient)}`),
    legality(each),
  ]);
  return [
    `### ${code(id)}`,
    `**${title}.** ${prose(summary)}`,
    `**A correct client:** ${prose(correctClient)}`,
    "kind" in defaults
      ? table(["`kind`", "Behaviour", "The specification"], kinds)
      : `**The specification:** ${cases.map(legality).join()}.`,
    ...(params.length > 0 ? [table(["Parameter", "Default", "Meaning"], params)] : []),
  ].join("\n\n");
}

const groups = Map.groupBy(all, ({ group }) => group);
const index = Array.from(groups, ([group, members]) => [
  group,
  members.map(({ id }) => `[${code(id)}](#${id.replaceAll(".", "")})`).join(", "),
]);

const text = `# Scenarios

<!-- Generated from worker/scenarios by "npm run docs". -->

There are ${all.length} scenarios, with ${all.flatMap(({ cases }) => cases).length} cases. A case is a scenario with one \`kind\`, and the first kind is the default.
A case's id, such as \`framing.sse:crlf\`, works wherever a scenario's does.

A scenario with \`onInvocation\` and \`times\` is an event: it strikes those calls, and the server is healthy
before and after. With \`tool\` it strikes that tool only, and counts its calls. Any other holds for the whole run. Each works in the revisions that are listed for it,
and one that lists a single era serves that era alone.

| Label | Meaning |
| --- | --- |
| legal | The specification allows it, even if a SHOULD advises against it |
| violation | It breaks a MUST, or the schema |
| unspecified | The specification is silent |

Cases are model-labelled, from the clauses that they link to. A label holds for the default parameters.

${table(["Group", "Scenarios"], index)}

## Reference

${all.map(section).join("\n\n")}
`;

if (!process.argv.includes("--check")) {
  writeFileSync(FILE, text);
} else if (!existsSync(FILE) || readFileSync(FILE, "utf8") !== text) {
  console.error('docs/scenarios.md is stale. Run "npm run docs", and commit it.');
  process.exitCode = 1;
}
