import type * as z from "zod";

/**
 * Numbers with their digits as written. JavaScript would turn 9007199254740993 into …992 and 1.0
 * into 1, and a script may be there to send just those. So such a number is held as raw JSON,
 * which `JSON.stringify` writes back as it came, and which `structuredClone` cannot copy.
 */

/** The number `value`, which was spelled `digits`. */
export const asWritten = (value: number, digits: string): unknown =>
  JSON.stringify(value) === digits ? value : JSON.rawJSON(digits);

/** As `JSON.parse`. Node 20 does not tell a reviver the source, so there numbers are plain. */
export function parseAsWritten(text: string): ReturnType<typeof JSON.parse> {
  const plain = JSON.parse(text);
  // A reviver takes several times as long, and most texts are written as JavaScript writes them.
  if (JSON.stringify(plain) === text) return plain;
  return JSON.parse(text, (_, value, context) =>
    typeof value === "number" && context?.source ? asWritten(value, context.source) : value,
  );
}

/** A copy of a JSON value whose numbers are all plain. */
export const withPlainNumbers = (value: unknown): unknown =>
  value === undefined ? value : JSON.parse(JSON.stringify(value));

/**
 * Makes plain the numbers that `schema` wants as numbers, such as `"ms": 1e3`. Those in the
 * places where it takes any JSON stay as they were written.
 */
export function fitNumbers(schema: z.ZodType, input: unknown): unknown {
  const issues = schema.safeParse(input).error?.issues ?? [];
  return issues.reduce((value, { path }) => plainAt(value, path), input);
}

function plainAt(node: unknown, [key, ...rest]: PropertyKey[]): unknown {
  if (JSON.isRawJSON(node) || key === undefined) return withPlainNumbers(node);
  if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return node;
  const child = plainAt(Reflect.get(node, key), rest);
  return Array.isArray(node) ? node.with(Number(key), child) : { ...node, [key]: child };
}

/** As `JSON.parse`, but an integer that would be rounded becomes the text of its digits. */
export const parseKeepingDigits = (text: string): unknown =>
  JSON.parse(text, (_, value, context) =>
    typeof value === "number" &&
    !Number.isSafeInteger(value) &&
    /^-?\d+$/.test(context?.source ?? "")
      ? context?.source
      : value,
  );
