import * as z from "zod";
import { eraOf, REVISIONS, type Revision } from "../protocol/revisions.ts";
import { jsonObject } from "../script/fields.ts";
import { type ByRevision, LEGALITIES, type Notes, type Scenario } from "./define.ts";

const revision = z.enum(REVISIONS);

const notesSchema = z.object({
  summary: z.string(),
  correctClient: z.string().describe("What a correct client does."),
  legality: z
    .partialRecord(revision, z.enum(LEGALITIES))
    .describe("For each revision that it applies to."),
  spec: z.string().describe("The clause, in the newest of those revisions."),
  specs: z.partialRecord(revision, z.string()).describe("The clause in each of them."),
});

const caseSchema = notesSchema.extend({
  id: z.string().describe('The scenario\'s id, and after a colon its kind: "framing.sse:crlf".'),
  params: jsonObject,
});

export const scenarioInfoSchema = notesSchema.extend({
  id: z.string(),
  title: z.string(),
  group: z.string().describe("The first part of the id."),
  revisions: z.array(revision),
  paramsSchema: jsonObject.describe("A JSON Schema."),
  defaults: jsonObject,
  quickParams: jsonObject.describe("Parameters that keep a sweep short."),
  cases: z.array(caseSchema),
});

export type ScenarioInfo = z.infer<typeof scenarioInfoSchema>;
export type Case = z.infer<typeof caseSchema>;
export type Legality = (typeof LEGALITIES)[number];

/** A scenario as the API, the console, the sweep and the docs know it. */
export function describeScenario(scenario: Scenario): ScenarioInfo {
  const { id, title, params, quick = {}, only } = scenario;
  const revisions = (scenario.revisions ?? REVISIONS).filter(
    (revision) => !only || eraOf(revision) === only,
  );
  const kinds = Object.entries(scenario.kinds).map(([kind, notes]) => ({
    id: `${id}:${kind}`,
    params: { kind },
    ...spellOut({ ...scenario, ...notes }, revisions),
  }));
  const [first = { id, params: {}, ...spellOut(scenario, revisions) }, ...others] = kinds;
  return {
    ...spellOut(scenario, revisions),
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
    cases: [first, ...others],
  };
}

function spellOut({ summary, correctClient, legality, clause }: Notes, revisions: Revision[]) {
  const each = <T>(value: (revision: Revision) => T) =>
    Object.fromEntries(revisions.map((revision) => [revision, value(revision)]));
  const specs = each((revision) => {
    const base = `https://modelcontextprotocol.io/specification/${revision}/`;
    return new URL(pick(clause, revision), base).href;
  });
  return {
    summary,
    correctClient,
    legality: each((revision) => pick(legality, revision)),
    spec: Object.values(specs)[0] ?? "",
    specs,
  };
}

const pick = <T extends string>(value: ByRevision<T>, revision: Revision): T =>
  typeof value === "string" ? value : (value[revision] ?? value[eraOf(revision)]);
