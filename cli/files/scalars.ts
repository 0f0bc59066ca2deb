import * as z from "zod";

/** People and templates put quotes around numbers and booleans. */
export function unquote(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : value;
}

export const flag = z.preprocess(unquote, z.boolean({ error: "Give true or false." }));

export function whole(min: number, max?: number) {
  const error = `Give a whole number from ${min}${max === undefined ? " up" : ` to ${max}`}.`;
  return z.preprocess(
    unquote,
    z
      .int({ error })
      .min(min)
      .max(max ?? Number.MAX_SAFE_INTEGER),
  );
}

/** A value, or a list of them. A mistake is told as the value's own schema tells it. */
export const oneOrMore = <T>(schema: z.ZodType<T>) =>
  z.preprocess((value) => [value].flat(), z.array(schema).min(1));
