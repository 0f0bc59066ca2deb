import { join } from "node:path";
import { runnerImport } from "vite";
import { type PlanStep, RECOVERY } from "../../core/plan.ts";
import type { ListedExpectation } from "../../findings/case.ts";
import { EXPECTATIONS } from "../../findings/expectations/index.ts";
import type { Case, ScenarioInfo } from "../../worker/types.ts";
import { code, prose, table } from "./markdown.ts";

// Node cannot run the Worker's TypeScript as it is, so Vite loads it.
const { module } = await runnerImport<typeof import("../../catalog/index.ts")>(
  join(import.meta.dirname, "../../catalog/index.ts"),
);
const all = module.describeScenarios();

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

function describeStep(step: PlanStep): string {
  if (step.do === "pause") return `${step.ms / 1000} s${step.ifFailed ? " if it failed" : ""}`;
  if (step.do === "readResource") return `read ${code(step.uri)}`;
  if (step.do === "getPrompt") return `get ${code(step.name)}`;
  if (step.do !== "call") return step.do;
  const [first, ...others] = step.calls;
  if (others.length > 0) return `${step.calls.length} calls together`;
  return first?.arguments.message ? "call" : `call ${code(first?.tool ?? "")}`;
}

const RECOVERY_TEXT = RECOVERY.map(describeStep).join(", ");

/** Leaves out the opening that all plans share, and a close that nothing follows. */
const plan = ({ plan }: Case): string =>
  plan.steps
    .slice(2)
    .map(describeStep)
    .join(", ")
    .replace(RECOVERY_TEXT, "recovery")
    .replace(/, close$/, "");

/** Advice in every revision is the most common, and is left unmarked. */
function expectation({ rule, basis, specs }: ListedExpectation, revisions: number): string {
  const links = new Map(Object.entries(specs));
  const groups = Map.groupBy(Object.entries(basis), ([, level]) => level);
  const marks = Array.from(groups, ([level, group]) => {
    const names = group.map(([revision]) => revision);
    const where = names.length === revisions ? "" : ` in ${names.join(", ")}`;
    if (level === "advice") return where && `advice${where}`;
    return `[${level.toUpperCase()}](${links.get(names[0] ?? "")})${where}`;
  }).filter(Boolean);
  return code(rule) + (marks.length > 0 ? ` (${marks.join("; ")})` : "");
}

function sweep(each: Case): string {
  const revisions = Object.keys(each.legality).length;
  const expected = each.expectations.map((it) => expectation(it, revisions)).join(", ");
  const needs = each.needs ? ` **Needs:** ${code(each.needs)}.` : "";
  return `**Plan:** ${plan(each)}. **Expects:** ${expected}.${needs}`;
}

/** Nothing where a case is on stdio as it is over HTTP. */
function onStdio({ transports, stdio, summary, legality }: Case): string {
  if (!transports.includes("http")) return "";
  if (!transports.includes("stdio")) return ` **Not on stdio:** ${prose(stdio.summary)}`;
  const labels = [...new Set(Object.values(stdio.legality))].join(", ");
  const differences = [
    stdio.summary !== summary && prose(stdio.summary),
    JSON.stringify(stdio.legality) !== JSON.stringify(legality) &&
      `[The label](${stdio.spec}) is ${labels}.`,
    stdio.waives.length > 0 && `It does not expect ${stdio.waives.map(code).join(", ")}.`,
  ].filter(Boolean);
  return differences.length > 0 ? ` **On stdio:** ${differences.join(" ")}` : "";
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
  const [usual] = cases.map(sweep);
  const stdioNotes = new Set(cases.map(onStdio));
  const kinds = cases.map((each) => [
    code(String(each.params.kind)),
    prose(each.summary) +
      (each.correctClient === correctClient
        ? ""
        : ` **A correct client.** ${prose(each.correctClient)}`) +
      (sweep(each) === usual ? "" : ` ${sweep(each)}`) +
      (stdioNotes.size > 1 ? onStdio(each) : ""),
    legality(each),
  ]);
  return [
    `### ${code(id)}`,
    `**${title}.** ${prose(summary)}${stdioNotes.size > 1 ? "" : [...stdioNotes].join()}`,
    `**A correct client.** ${prose(correctClient)}`,
    usual,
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

const rules = Object.entries(EXPECTATIONS).map(([name, rule]) => [
  code(name) + (rule.holds ? { always: " †", scripts: " ‡" }[rule.holds] : ""),
  rule.says,
  code(rule.code),
]);

export const scenariosPage = `# Scenarios

<!-- Generated from catalog by "npm run docs". -->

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
A case is the same [on stdio](stdio.md) unless it says otherwise, and the \`stdio\` group works there only.

${table(["Group", "Scenarios"], index)}

## Plans and expectations

A plan is what a [driver](drivers.md) does in a sweep. Each connects and lists the tools, takes the steps that are
given below, and closes. A time is a pause, and "recovery" is: ${RECOVERY_TEXT}.
A client that fails the last call without sending it is asked again, for up to 70 s.

These are the expectations. Each is our advice unless it is marked MUST or SHOULD, and a client that does
not meet it gets a [finding](findings.md). Every case holds a client to those with a †, whether or not it lists them.
A script is also held to those with a ‡, unless it has [\`expects\`](scripts.md#expects).
A kind that gives no plan and expectations has those of its scenario's first kind.

${table(["Expectation", "A client that meets it", "Finding"], rules)}

## Reference

${all.map(section).join("\n\n")}
`;
