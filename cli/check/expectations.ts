import * as z from "zod";
import { asObject } from "../../core/json.ts";
import { MISTAKES } from "../../core/mistakes.ts";
import { DEFAULT_TOOL } from "../../core/plan.ts";
import type { Facts, Script, Tool } from "../../worker/types.ts";
import { flag, oneOrMore, unquote, whole } from "../files/scalars.ts";
import { toolField } from "./fields.ts";
import { findingsSchema } from "./findings.ts";
import { toolCallsSchema } from "./tool-calls.ts";

/** What a check can expect of a client. */

const bound = whole(0).optional();
const rangeSchema = z
  .strictObject(
    { min: bound, max: bound },
    {
      error: (issue) =>
        issue.code === "invalid_type"
          ? "Give a whole number, or a range such as {min: 1, max: 3}."
          : undefined,
    },
  )
  .refine(({ min, max }) => min !== undefined || max !== undefined, "Give a min, a max or both.")
  .refine(({ min = 0, max = min }) => min <= max, "The min is above the max. Swap them.");

/** A number is the range that holds it alone. */
const amount = z.preprocess((given) => {
  const value = unquote(given);
  return typeof value === "number" ? { min: value, max: value } : value;
}, rangeSchema);

export type Range = z.output<typeof rangeSchema>;

/** A mapping of some of `names`. A misspelt one would count 0, and meet an expectation of none. */
const someOf = <T extends z.ZodType>(names: string[], value: T) =>
  z.strictObject(Object.fromEntries(names.map((name) => [name, value.optional()])));

const isFilled = (value: object) => Object.keys(value).length > 0;

/** A mapping whose one key is unknown has its error already. */
const unlessMisspelt = (error: string) => ({
  error,
  when: ({ issues }: { issues: unknown[] }) => issues.length === 0,
});

const toolCounts = someOf(["calls", "executions", "repeatedExecutions"], amount).refine(
  isFilled,
  unlessMisspelt("Give calls, executions or repeatedExecutions."),
);

/** In place of counts by code, there may be one for all. An empty mapping means none. */
export const ALL_MISTAKES = "all";
const mistakeCounts = z.preprocess(
  (given) => {
    const { min, max, ...byCode } = asObject(given);
    if (isFilled(byCode)) return given;
    return { [ALL_MISTAKES]: JSON.stringify(given) === "{}" ? 0 : given };
  },
  someOf([...Object.keys(MISTAKES), ALL_MISTAKES], amount),
);

/** The names that a call may count under, at any time in a run of this script. */
function toolNamesOf({ server = {}, rules = [] }: Script): string[] {
  const usual = server.upstream ? [] : [{ name: DEFAULT_TOOL }];
  const { tools = usual, extraTools = [], paging } = server;
  const length = paging?.facet === "tools" ? paging.totalItems : 0;
  const changes = rules.flatMap((rule) => rule.do).filter((it) => it.effect === "change");
  return [
    ...[...tools, ...extraTools].map(({ name }) => name),
    ...Array.from({ length }, (_, index) => `tool_${index + 1}`),
    ...changes.flatMap(({ name, newName }) => newName ?? name ?? []),
  ];
}

/** The facts come from the server, so that one it adds can be expected with no change here. */
export function expectationsSchema(facts: Facts, script: Script, upstreamTools: Tool[] = []) {
  const theirs = upstreamTools.map(({ name }) => name);
  const factSchemas = Object.entries(facts).map(([name, sample]) => {
    const counted = typeof sample === "number" || name.endsWith("Ms");
    return [name, (counted ? amount : flag).nullable().optional()] as const;
  });
  return z.strictObject({
    ...Object.fromEntries(factSchemas),
    outcome: oneOrMore(z.string()).optional(),
    findings: findingsSchema.optional(),
    exit: amount.optional(),
    durationMs: amount.optional(),
    reached: flag.refine(Boolean, "A fault that is never reached is always unmet.").optional(),
    output: z.record(z.string(), z.unknown()).optional(),
    tools: someOf([...toolNamesOf(script), ...theirs], toolCounts)
      .refine(isFilled, unlessMisspelt("Give a tool's name, and its counts."))
      .optional(),
    toolCalls: (script.server?.upstream ? toolCallsSchema(theirs) : z.array(toolField)).optional(),
    mistakes: mistakeCounts.optional(),
    inexact: z.array(z.string()).optional(),
  });
}

export type Expectations = Omit<
  z.output<ReturnType<typeof expectationsSchema>>,
  "toolCalls" | "findings"
>;
