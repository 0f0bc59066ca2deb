import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { asObject } from "./json.ts";
import { fitNumbers, withPlainNumbers } from "./numbers.ts";
import { type Issue, Problem } from "./problem.ts";
import { remedyForField } from "./suggest.ts";

const MAX_ISSUES = 20;

/** Parses a user's input, or throws a 400 that names each field, its value and the remedy. */
export function validate<S extends z.ZodType>(schema: S, input: unknown, at = ""): z.output<S> {
  // With its numbers plain, since a number that is held as written would pass for an object.
  const parsed = schema.safeParse(withPlainNumbers(input), {
    error: (issue) => explain(issue, schema),
  });
  if (parsed.success) return schema.parse(fitNumbers(schema, input));
  throw invalid(
    parsed.error.issues.slice(0, MAX_ISSUES).map((issue) => ({
      path: [at, ...issue.path.map((key) => shorten(String(key)))].filter(Boolean).join("."),
      message: issue.code === "invalid_key" ? (issue.issues[0]?.message ?? "") : issue.message,
    })),
  );
}

export function invalid(issues: Issue[]): Problem {
  const lines = issues.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return new Problem(400, "invalid_input", lines.join(" "), { issues });
}

/** Says that `name` is none of `known`, and which of them was probably meant. */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  const remedy = known.length
    ? `Did you mean "${closest(shorten(name), known)}"?`
    : "Remove it: none is taken here.";
  return `Unknown ${what} ${show(name)}. ${remedy}`;
}

/** A user's value as a message quotes it. */
export const show = (value: unknown) => shorten(JSON.stringify(value) ?? "nothing");

const shorten = (text: string) => (text.length > 80 ? `${text.slice(0, 79)}…` : text);

function explain(issue: z.core.$ZodRawIssue, root: z.ZodType): string | undefined {
  const value = show(issue.input);
  switch (issue.code) {
    case "unrecognized_keys": {
      const { inst: here } = issue;
      if (!(here instanceof z.ZodObject)) return undefined;
      return issue.keys
        .slice(0, 5)
        .map((key) => `Unknown field ${show(key)}. ${remedyForField(key, here, root)}`)
        .join(" ");
    }
    case "invalid_type": {
      const wanted = describeType(issue.expected);
      return issue.input === undefined
        ? `Missing. Give ${wanted}.`
        : `Got ${value}. Give ${wanted}.`;
    }
    case "invalid_value":
      return notOneOf(issue.input, issue.values);
    case "too_small":
      return `Got ${value}. Give at least ${issue.minimum}${unit(issue.origin)}.`;
    case "too_big":
      return `Got ${value}. Give at most ${issue.maximum}${unit(issue.origin)}.`;
    case "invalid_union": {
      if (issue.discriminator && Array.isArray(issue.options)) {
        return notOneOf(asObject(issue.input)[issue.discriminator], issue.options);
      }
      const wanted = issue.inst instanceof z.ZodType ? issue.inst.meta()?.expects : undefined;
      return `Got ${value}. Give ${wanted ?? "one of the forms in /api/openapi.json"}.`;
    }
    case "invalid_format":
      return `Got ${value}. Give a valid ${issue.format}.`;
    default:
      return undefined;
  }
}

function notOneOf(input: unknown, values: readonly unknown[]): string {
  const choice = `Use one of ${values.map(show).join(", ")}.`;
  if (typeof input !== "string") return `Got ${show(input)}. ${choice}`;
  return `${unknownName("value", input, values.map(String))} ${choice}`;
}

function describeType(type: string): string {
  if (type === "int") return "a whole number";
  if (type === "object" || type === "record") return "an object";
  return type === "array" ? "an array" : `a ${type}`;
}

const unit = (origin: string) => ({ string: " characters", array: " items" })[origin] ?? "";
