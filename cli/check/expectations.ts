import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { withPlainNumbers } from "../../worker/numbers.ts";
import type { Facts } from "../../worker/types.ts";
import { flag, unquote, whole } from "../files/scalars.ts";
import type { Attempt } from "../sweep/attempt.ts";

/** What a check can expect of a client, and how an attempt falls short of that. */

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

type Range = z.output<typeof rangeSchema>;

/** The facts come from the server, so that one it adds can be expected with no change here. */
export function expectationsSchema(facts: Facts) {
  const factSchemas = Object.entries(facts).map(([name, sample]) => {
    const counted = typeof sample === "number" || name.endsWith("Ms");
    return [name, (counted ? amount : flag).nullable().optional()] as const;
  });
  return z.strictObject({
    outcome: z.string().optional(),
    exit: amount.optional(),
    durationMs: amount.optional(),
    reached: flag.refine(Boolean, "A fault that is never reached is always unmet.").optional(),
    output: z.record(z.string(), z.unknown()).optional(),
    ...Object.fromEntries(factSchemas),
  });
}

export type Expectations = z.output<ReturnType<typeof expectationsSchema>>;

export function unmetBy(attempt: Attempt, expectations: Expectations): string[] {
  const { reached, client, facts } = attempt;
  const { outcome, output = {}, reached: _, ...measured } = expectations;
  const observed: Record<string, unknown> = { ...facts, ...client };
  return [
    !reached && "the fault was never reached",
    client.exit === null && "the client was killed at the timeout",
    outcome !== undefined &&
      outcome !== client.outcome &&
      `expected ${outcome}, observed ${client.outcome ?? "no outcome on the last line of output"}`,
    ...Object.entries(measured).map(([name, wanted]) => unmet(name, wanted, observed[name])),
    ...Object.entries(output).map(
      ([name, wanted]) =>
        !isDeepStrictEqual(withPlainNumbers(wanted), client.output?.[name]) &&
        mismatch(`output.${name}`, show(wanted), client.output?.[name]),
    ),
  ].filter((reason) => reason !== false);
}

function unmet(name: string, wanted: Range | boolean | null | undefined, actual: unknown) {
  if (wanted === undefined || wanted === actual) return false;
  if (wanted === null || typeof wanted === "boolean") return mismatch(name, show(wanted), actual);
  const { min = 0, max = Number.POSITIVE_INFINITY } = wanted;
  // Of a list, such as the gaps between retries, there must be one and each must fit.
  const values: unknown[] = [actual].flat();
  const fits = (value: unknown) => typeof value === "number" && value >= min && value <= max;
  return !(values.length > 0 && values.every(fits)) && mismatch(name, showRange(wanted), actual);
}

const mismatch = (name: string, wanted: string, actual: unknown) =>
  `${name}: expected ${wanted}, observed ${show(actual)}`;

const show = (value: unknown) => JSON.stringify(value) ?? "nothing";

function showRange({ min, max }: Range): string {
  if (min === undefined) return `at most ${max}`;
  if (max === undefined) return `at least ${min}`;
  return min === max ? String(min) : `${min} to ${max}`;
}
