import * as z from "zod";
import type { ByRevision } from "../core/clauses.ts";
import type { Basis, Legality, Need } from "../core/codes.ts";
import type { Facts } from "../core/facts.ts";
import type { PlanStep } from "../core/plan.ts";
import type { Era, Revision } from "../core/revisions.ts";
import { invalid, show } from "../core/validate.ts";
import type { Expects } from "../findings/case.ts";
import type { ExpectationName } from "../findings/expectations/index.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { occurrence, times, toolName } from "../worker/script/fields.ts";
import type { Rule, Script } from "../worker/script/schema.ts";

/**
 * What a correct client does by the specification's MUST, by its SHOULD, and by our own advice. An
 * expectation checks each of those. What Misfire cannot see goes under `unchecked`.
 */
type Conduct = Partial<Record<Basis | "unchecked", string>>;

/** How a case differs on stdio, or why it has no meaning there. */
type OnStdio =
  | { none: string }
  | (Partial<Pick<Notes, "summary" | "legality" | "clause">> & { waives?: ExpectationName[] });

export const mixedValueSchema = z.object({
  name: z.string(),
  requires: z.array(z.string()).describe("The values that it cannot do without."),
  httpOnly: z.boolean(),
  control: z.string().optional().describe("The case that has it alone."),
  isFault: z.boolean().describe("It is not legal, and is what the mix is there for."),
});

type MixedValue = z.output<typeof mixedValueSchema>;

/** What is said of a scenario. Each of its kinds may say otherwise. */
export interface Notes {
  summary: string;
  /** A plain text is all our advice. */
  correctClient: string | Conduct;
  legality: ByRevision<Legality>;
  /** A path under the specification of each revision, or a whole URL. */
  clause: ByRevision<string>;
  /** What the case is there to test. */
  expects: Expects;
  /** What a driver does between listing and closing, if the calls that `expects` implies will not do. */
  steps?: PlanStep[];
  /** The client is held only to what `expects` lists. Other cases show how it takes this fault. */
  listedOnly?: boolean;
  /** Why a correct client may fail here, although the server gives a result. */
  mayFail?: string;
  /** Its answer may take seconds to read on a busy machine, so the client gets a long timeout. */
  heavy?: boolean;
  /** The parts of a case that has several, to be tried alone when a client fails on the whole. */
  parts?: { about: string; params: Record<string, unknown> }[];
  /** Of a fixed mix: its values, which a sweep leaves out and narrows. */
  mix?: MixedValue[];
  /** It takes longer than the others, so a sweep starts it first. */
  long?: boolean;
  /** In a sweep, the person takes longer over a form than the client's timeout. */
  slowPerson?: boolean;
  /** How long a driver stays after it has closed, if the usual time will not do. */
  lingerMs?: number;
  /** What a driver does after connecting, in place of the usual listing. */
  opening?: PlanStep[];
  /** The OAuth client id that a driver gives its client. */
  clientId?: string;
  /** The URL that a driver's client may use as its OAuth client id. */
  clientMetadataUrl?: string;
  needs?: Need;
  /** The server speaks this era only, so that a client of both ends up where the fault is. */
  only?: Era;
  /** Whether the client met the condition. By default: any fault, or with no rules, any call. */
  reached?(facts: Facts, script: Script): boolean;
  /** It has a meaning on this transport only. */
  transport?: "stdio";
  /** Absent where it is the same on stdio as over HTTP. */
  stdio?: OnStdio;
}

export interface Scenario extends Notes {
  id: string;
  title: string;
  /** The revisions that it is meant for, if not all. */
  revisions?: readonly Revision[];
  kinds: Record<string, Partial<Notes>>;
  /** Of a scenario that has more kinds than it lists. It throws for one that is wrong. */
  otherKind?(kind: string): Partial<Notes>;
  params: z.ZodObject;
  /** Parameters that keep a sweep short. */
  quick?: Record<string, unknown>;
  /** The parameter that a sweep sets to a little more than its client's timeout. */
  stalls?: string;
  /** Of a scenario that is made of other cases: the tool that stands for each. */
  stops?: { tool: string; case: string }[];
  script(params: Record<string, unknown>): Script;
}

type Definition<Shape extends z.ZodRawShape, Kind extends string> = Omit<
  Scenario,
  "kinds" | "params" | "script"
> & {
  /** The values of the parameter `kind`. The first is the default. */
  kinds?: Record<Kind, Partial<Notes> & Pick<Notes, "summary">>;
  params?: Shape;
  script(params: z.output<z.ZodObject<Shape>> & { kind: Kind }): Script;
};

export function scenario<Shape extends z.ZodRawShape, Kind extends string = never>(
  definition: Definition<Shape, Kind>,
): Scenario {
  const kinds = definition.kinds ?? {};
  const [first, ...others] = Object.keys(kinds);
  const open = definition.otherKind && z.string().max(1024);
  const kind = first && (open ?? z.enum([first, ...others])).default(first).describe("Which case.");
  return {
    ...definition,
    kinds,
    params: z.strictObject({ ...(kind && { kind }), ...definition.params }),
  };
}

/** The parameters of an event: a fault that strikes some calls, with a healthy server around them. */
export const EVENT = {
  onInvocation: occurrence.default(1).describe("The first call that meets the fault."),
  times: times.default(1).describe('How many calls in a row meet it, or "always".'),
  tool: toolName.optional().describe("Fail this tool only, and count its calls."),
};

type EventParams = z.output<z.ZodObject<typeof EVENT>>;

/** The rule of an event. */
export function strike(
  { onInvocation, times, tool }: EventParams,
  effects: Effect[],
  when: Rule["when"] = {},
): Rule {
  if (tool !== undefined && when.method !== undefined && when.method !== "tools/call") {
    const message = `Got ${show(tool)}, but the other parameters aim the fault at requests that are not tool calls. Remove it, or aim the fault at tool calls.`;
    throw invalid([{ path: "params.tool", message }]);
  }
  return {
    when: { method: "tools/call", ...(tool && { name: tool }), nth: onInvocation, times, ...when },
    do: effects,
  };
}

/** The script of an event that needs nothing else. */
export const event = (params: EventParams, ...effects: Effect[]): Script => ({
  rules: [strike(params, effects)],
});

/** The script of a kind that never stops, in a scenario whose other kinds are events. */
export function standing(params: EventParams, ...rules: Rule[]): Script {
  const defaults = z.object(EVENT).parse({});
  const message = "This kind applies all the time, so it cannot be aimed or counted. Remove it.";
  const issues = (["onInvocation", "times", "tool"] as const)
    .filter((name) => params[name] !== defaults[name])
    .map((name) => ({ path: `params.${name}`, message }));
  if (issues.length > 0) throw invalid(issues);
  return { rules };
}

/** A rule that fires on every match. */
export const always = (when: Rule["when"], ...effects: Effect[]): Rule => ({
  when: { ...when, times: "always" },
  do: effects,
});

export const asked = ({ questions }: Facts) => questions > 0;
export const opened = ({ handshakes, calls }: Facts) => handshakes + calls > 0;
export const wasRead = ({ reads }: Facts) => reads > 0;
export const listed = ({ listRequests }: Facts) => listRequests > 0;

/** Of a case that is about something which stdio does not have. */
export const stdioLacks = (what: string): OnStdio => ({ none: `stdio has no ${what}.` });
