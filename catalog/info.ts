import * as z from "zod";
import { clauseUrl, inRevision, onStdio } from "../core/clauses.ts";
import {
  BASES,
  FINDING_CODES,
  LEGALITIES,
  NEEDS,
  signsIn,
  TRANSPORTS,
  type Transport,
} from "../core/codes.ts";
import { call, LINGER_MS, planOf, STALL_MARGIN_MS, USUAL_TIMEOUT_MS } from "../core/plan.ts";
import { type Era, eraOf, REVISIONS, type Revision } from "../core/revisions.ts";
import { spellOut, stepsFor, watchesClose } from "../findings/case.ts";
import { EXPECTATION_NAMES } from "../findings/expectations/index.ts";
import { jsonObject } from "../worker/script/fields.ts";
import { controlsOf } from "./controls.ts";
import { mixedValueSchema, type Notes, type Scenario } from "./define.ts";
import { differsByEra } from "./eras.ts";
import { keywordsOf } from "./keywords.ts";

/** For an answer that may take seconds to read, on a machine that is busy. */
const TIME_TO_READ_MS = 15_000;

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

const untilSent = z
  .boolean()
  .optional()
  .describe("If the client fails it and sends nothing, it is tried again for up to 70 seconds.");

const stepSchema = z.union([
  z.object({
    do: z.enum(["connect", "list", "listResources", "listPrompts", "instructions", "close"]),
    orClose: z.boolean().optional(),
    untilSent,
  }),
  z.object({
    do: z.literal("call"),
    calls: z.array(z.object({ tool: z.string(), arguments: jsonObject })),
    untilSent,
  }),
  z.object({ do: z.literal("readResource"), uri: z.string(), untilSent }),
  z.object({
    do: z.literal("getPrompt"),
    name: z.string(),
    arguments: z.record(z.string(), z.string()),
    untilSent,
  }),
  z.object({ do: z.literal("pause"), ms: z.int(), ifFailed: z.boolean().optional() }),
]);

const expectationSchema = z.object({
  rule: z.enum(EXPECTATION_NAMES),
  code: z.enum(FINDING_CODES).describe("Of the finding, if the client does not meet it."),
  cause: z.string().optional().describe("The id of that finding, if the case chooses it."),
  about: z.string().optional().describe("What the client meets."),
  value: z.string().optional().describe("The text, tool or method that it speaks of."),
  remedy: z.string().optional(),
  basis: z.partialRecord(revision, z.enum(BASES)).describe("For each revision that it holds in."),
  specs: z.partialRecord(revision, z.string()).describe("The clause of each must and should."),
});

const caseSchema = notesSchema.extend({
  id: z.string().describe('The scenario\'s id, and after a colon its kind: "framing.sse:crlf".'),
  params: jsonObject,
  plan: z
    .object({
      timeoutMs: z.int(),
      patienceMs: z.int(),
      clientId: z.string().optional(),
      clientMetadataUrl: z.string().optional(),
      slowPerson: z.boolean().optional(),
      steps: z.array(stepSchema),
    })
    .describe("What a client must do to meet the case, with the scenario's quickParams."),
  expectations: z.array(expectationSchema),
  controls: z.array(z.string()).describe("The healthy cases that a client has to pass first."),
  isControl: z.boolean().describe("It is the healthy case of a family."),
  listedOnly: z.boolean().optional().describe("No expectation holds but those that it lists."),
  mayFail: z
    .string()
    .optional()
    .describe("Why a correct client may fail, though it gets a result."),
  heavy: z.boolean().optional().describe("Its answer may take seconds to read."),
  parts: z
    .array(z.object({ about: z.string(), params: jsonObject }))
    .optional()
    .describe("What is tried alone when a client fails on the whole."),
  mix: z.array(mixedValueSchema).optional().describe("Of a fixed mix: its values."),
  long: z.boolean().optional().describe("A sweep starts it first, beside the others."),
  differsByEra: z.boolean().describe("A client that speaks both eras is swept in each."),
  needs: z.enum(NEEDS).optional().describe("What a client has to have for the case to apply."),
  transports: z.array(z.enum(TRANSPORTS)).describe("Those on which it has a meaning."),
  stdio: notesSchema
    .pick({ summary: true, legality: true, spec: true })
    .extend({
      waives: z.array(z.enum(EXPECTATION_NAMES)).describe("Expectations that do not hold there."),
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
  stallParam: z
    .string()
    .optional()
    .describe("The parameter that a sweep sets to a second more than its client's timeout."),
  keywords: z.array(z.string()).describe("The methods, numbers and symptoms in its scripts."),
  stops: z
    .array(z.object({ tool: z.string(), case: z.string() }))
    .optional()
    .describe("Of the tour: the case that each tool stands for."),
  cases: z.array(caseSchema),
});

export type ScenarioInfo = z.infer<typeof scenarioInfoSchema>;
export type Case = z.infer<typeof caseSchema>;

/** A scenario as the API, the console, the sweep and the docs know it. */
export function describeScenario(scenario: Scenario): ScenarioInfo {
  const { id, title, params, quick = {}, only, stalls } = scenario;
  const revisions = within(only, scenario.revisions ?? REVISIONS);
  const caseOf = (caseId: string, given: { kind?: string }, notes: Partial<Notes> = {}) => {
    const all = { ...scenario, ...notes };
    const script = scenario.script(params.parse(given));
    const own = within(notes.only, revisions);
    return {
      id: caseId,
      params: given,
      ...describeCase(all, own),
      ...controlsOf(caseId, script, all.needs),
      differsByEra:
        !scenario.stops && new Set(own.map(eraOf)).size > 1 && differsByEra(script, all),
    };
  };
  const [first = caseOf(id, {}), ...others] = Object.entries(scenario.kinds).map(([kind, notes]) =>
    caseOf(`${id}:${kind}`, { kind }, notes),
  );
  const defaults = params.parse({});
  // A parameter with no default has the usual stall built in.
  const stall = stalls && stalls in defaults && { [stalls]: USUAL_TIMEOUT_MS + STALL_MARGIN_MS };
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
    defaults,
    quickParams: { ...quick, ...stall },
    ...(stalls && { stallParam: stalls }),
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
    correctClient: [...BASES, "unchecked" as const]
      .flatMap((basis) => (conduct[basis] ? `${LEADS[basis]}: ${conduct[basis]}` : []))
      .join(" "),
    legality: each((revision) => inRevision(legality, revision)),
    spec: Object.values(specs)[0] ?? "",
    specs,
  };
}

const LEADS = {
  must: "Required (MUST)",
  should: "Recommended (SHOULD)",
  advice: "Our advice",
  unchecked: "Not checked",
};

function describeCase(notes: Notes, revisions: Revision[]) {
  const {
    expects,
    steps,
    lingerMs = LINGER_MS,
    needs,
    legality,
    clause,
    mayFail,
    heavy,
    parts,
  } = notes;
  const allowed = revisions.filter((revision) => inRevision(legality, revision) !== "violation");
  const expectations = expects.map((written) => {
    const listed = spellOut(written, revisions, clause);
    // No client has to accept what breaks a MUST.
    return listed.code === "rejects_legal" ? spellOut(written, allowed, clause) : listed;
  });
  return {
    ...describeNotes(notes, revisions),
    plan: planOf(steps ?? stepsFor(expectations) ?? [call("first")], {
      ...notes,
      lingerMs: watchesClose(expectations) ? lingerMs : 0,
      timeoutMs: heavy ? TIME_TO_READ_MS : USUAL_TIMEOUT_MS,
    }),
    expectations: expectations.filter(({ basis }) => Object.keys(basis).length > 0),
    ...{ needs, mayFail, heavy, parts, mix: notes.mix, long: notes.long },
    listedOnly: notes.listedOnly,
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
