import { parseAsWritten } from "../core/numbers.ts";
import { UserError } from "./errors.ts";

/** Reads the `name=value` pairs that a flag was given. */
export const splitPairs = (pairs: string[], flag: string): Record<string, string> =>
  Object.fromEntries(
    pairs.map((pair) => {
      const [, name, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (name !== undefined && text !== undefined) return [name, text];
      throw new UserError(`${flag} takes name=value, and got "${pair}".`);
    }),
  );

/**
 * Gives typed-in values the types that a JSON Schema wants of them. A value is JSON where it can
 * be, unless the schema wants a string, and a list may be given with commas alone.
 */
export function typeValues(texts: Record<string, string>, schema: { properties?: unknown } = {}) {
  const properties: Record<string, { type?: unknown } | undefined> = Object(schema.properties);
  return Object.fromEntries(
    Object.entries(texts).map(([name, text]) => [name, typeValue(text, properties[name]?.type)]),
  );
}

function typeValue(text: string, type: unknown): unknown {
  if (type === "string") return text;
  const value = jsonOrText(text, parseAsWritten);
  if (type !== "array" || Array.isArray(value)) return value;
  const items = typeof value === "string" ? text.replace(/^\[|\]$/g, "").split(",") : [text];
  return items.map((item) => jsonOrText(item.trim(), parseAsWritten));
}

export function jsonOrText(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return text;
  }
}
