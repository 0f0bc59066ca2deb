import * as z from "zod";
import { clauseUrl, inRevision, onStdio } from "../core/clauses.ts";
import { BASES, FINDING_CODES, NEEDS, signsIn, TRANSPORTS, type Transport } from "../core/codes.ts";
import { type Era, eraOf, REVISIONS, type Revision } from "../core/revisions.ts";
import type { Step } from "../driver/plan.ts";
import { call, DEFAULT_STEPS, LINGER_MS, pause, planOf } from "../findings/plans.ts";
import { RULE_NAMES, RULES, type RuleName, spellOut } from "../findings/rules.ts";
import { jsonObject } from "../worker/script/fields.ts";
import { LEGALITIES, type Notes, type Scenario } from "./define.ts";
import { keywordsOf } from "./keywords.ts";

const revision = z.enum(REVISIONS);

const notesSchema = z.object({
  summary: z.string(),
  correctClient: z
    .string()
    .describe("What a correct client does, by the specification and by our advice."),
  legality: z
    .partialRecord(revision, z.enum(LEGALITIES))
    .describe("For each revision that it applies to."),
  spec: z.string().describe("The clause, in the newest of those revisions."),
  specs: z.partialRecord(revision, z.string()).describe("The clause in each of them."),
});

const stepSchema = z.union([
  z.object({
    do: z.enum(["connect", "list", "listResources", "listPrompts", "close"]),
    orClose: z.boolean().optional(),
    schemaOf: z.string().optional(),
  }),
  z.object({
    do: z.literal("call"),
    calls: z.array(z.object({ tool: z.string(), arguments: jsonObject })),
  }),
  z.object({ do: z.literal("pause"), ms: z.int(), ifFailed: z.boolean().optional() }),
]);

const expectationSchema = z.object({
  rule: z.enum(RULE_NAMES),
  code: z.enum(FINDING_CODES).describe("Of the finding, if the client does not meet it."),
  about: z.string().optional().describe("What the client meets."),
  value: z.string().optional().describe("The text, tool or method that the rule speaks of."),
  remedy: z.string().optional(),
  basis: z.partialRecord(revision, z.enum(BASES)).describe("For each revision that it holds in."),
  specs: z.partialRecord(revision, z.string()).describe("The clause in each of them."),
});

const caseSchema = notesSchema.extend({
  id: z.string().describe('The scenario\'s id, and after a colon its kind: "framing.sse:crlf".'),
  params: jsonObject,
  plan: z
    .object({
      timeoutMs: z.int(),
      patienceMs: z.int(),
      clientId: z.string().optional(),
      steps: z.array(stepSchema),
    })
    .describe("What a client must do to meet the case, with the scenario's quickParams."),
  expectations: z.array(expectationSchema),
  needs: z.enum(NEEDS).optional().describe("What a client has to have for the case to apply."),
  transports: z.array(z.enum(TRANSPORTS)).describe("Those on which it has a meaning."),
  stdio: notesSchema
    .pick({ summary: true, legality: true, spec: true })
    .extend({
      waives: z.array(z.enum(RULE_NAMES)).describe("Expectations that do not hold there."),
    })
    .describe("Its label on stdio. If it has no meaning there, the summary says why."),
});

export const scenarioInfoSchema = notesSchema.extend({
  id: z.string(),
  title: z.string(),
  group: z.string().describe("The first part of the id."),
  revisions: z.array(revision),
  paramsSchema: jsonObject.describe("A JSON Schema."),
  defaults: jsonObject,
  quickParams: jsonObject.describe("Parameters that keep a sweep short."),
  keywords: z.array(z.string()).describe("The methods, numbers and symptoms in its scripts."),
  stops: z
    .array(z.object({ tool: z.string(), case: z.string() }))
    .optional()
    .describe("Of the tour: the case that each tool stands for."),
  cases: z.array(caseSchema),
});

export type ScenarioInfo = z.infer<typeof scenarioInfoSchema>;
export type Case = z.infer<typeof caseSchema>;
export type Legality = (typeof LEGALITIES)[number];

/** A scenario as the API, the console, the sweep and the docs know it. */
export function describeScenario(scenario: Scenario): ScenarioInfo {
  const { id, title, params, quick = {}, only } = scenario;
  const revisions = within(only, scenario.revisions ?? REVISIONS);
  const kinds = Object.entries(scenario.kinds).map(([kind, notes]) => ({
    id: `${id}:${kind}`,
    params: { kind },
    ...describeCase({ ...scenario, ...notes }, within(notes.only, revisions)),
  }));
  const [first = { id, params: {}, ...describeCase(scenario, revisions) }, ...others] = kinds;
  return {
    ...describeNotes(scenario, revisions),
    // What is said of legality is that of the default kind.
    legality: first.legality,
    id,
    title,
    group: id.split(".")[0] ?? id,
    revisions,
    paramsSchema: z.toJSONSchema(params, {
      io: "input",
      override: ({ jsonSchema }) => void delete jsonSchema.expects,
    }),
    defaults: params.parse({}),
    quickParams: quick,
    keywords: keywordsOf([first, ...others].map((it) => scenario.script(params.parse(it.params)))),
    ...(scenario.stops && { stops: scenario.stops }),
    cases: [first, ...others],
  };
}

const within = (era: Era | undefined, revisions: readonly Revision[]) =>
  revisions.filter((revision) => !era || eraOf(revision) === era);

function describeNotes({ summary, correctClient, legality, clause }: Notes, revisions: Revision[]) {
  const each = <T>(value: (revision: Revision) => T) =>
    Object.fromEntries(revisions.map((revision) => [revision, value(revision)]));
  const specs = each((revision) => clauseUrl(clause, revision));
  const conduct = typeof correctClient === "string" ? { advice: correctClient } : correctClient;
  return {
    summary,
    correctClient: BASES.flatMap((basis) =>
      conduct[basis] ? `${LEADS[basis]}: ${conduct[basis]}` : [],
    ).join(" "),
    legality: each((revision) => inRevision(legality, revision)),
    spec: Object.values(specs)[0] ?? "",
    specs,
  };
}

const LEADS = { must: "By a MUST", should: "By a SHOULD", advice: "Our advice" };

function describeCase(notes: Notes, revisions: Revision[]) {
  const { expects, steps, lingerMs = LINGER_MS, needs, legality, clause } = notes;
  const allowed = revisions.filter((revision) => inRevision(legality, revision) !== "violation");
  const expectations = expects.map((each) => {
    const expected = typeof each === "string" ? { rule: each } : each;
    // No client has to bear what breaks a MUST.
    const bears = RULES[expected.rule].code === "rejects_legal";
    return spellOut(expected, bears ? allowed : revisions, clause);
  });
  const has = (rule: RuleName) => expectations.some((it) => it.rule === rule);
  return {
    ...describeNotes(notes, revisions),
    plan: planOf(steps ?? impliedSteps(has), { ...notes, lingerMs: has("closes") ? lingerMs : 0 }),
    expectations: expectations.filter(({ basis }) => Object.keys(basis).length > 0),
    ...(needs && { needs }),
    ...describeTransports(notes, revisions),
  };
}

const NO_OAUTH = {
  none: "stdio has no OAuth: a process takes its credentials from its environment.",
};

function describeTransports(
  notes: Notes,
  revisions: Revision[],
): { transports: Transport[]; stdio: Case["stdio"] } {
  const { stdio = signsIn(notes.needs) ? NO_OAUTH : {}, transport } = notes;
  if ("none" in stdio) {
    const label = { summary: stdio.none, legality: {}, spec: "", waives: [] };
    return { transports: ["http"], stdio: label };
  }
  const { waives = [], ...differences } = stdio;
  const { summary, legality, spec } = describeNotes({ ...notes, ...differences }, revisions);
  return {
    transports: transport ? [transport] : [...TRANSPORTS],
    stdio: { summary, legality, spec: onStdio(spec), waives },
  };
}

function impliedSteps(has: (rule: RuleName) => boolean): Step[] {
  if (has("recovers")) return DEFAULT_STEPS;
  // A healthy second call shows which words the client adds to every result.
  return has("passes_content") ? [call("first"), pause(100), call("second")] : [call("first")];
}
