import type { ScenarioInfo } from "../worker/types.ts";
import { UserError } from "./errors.ts";

/**
 * Reads `name=value` pairs. A value is JSON where it can be, unless the schema wants a string,
 * and a list may be given with commas alone.
 */
export function parsePairs(
  pairs: string[],
  flag: string,
  schema: ScenarioInfo["paramsSchema"] = {},
) {
  const properties: Record<string, { type?: unknown } | undefined> = Object(schema.properties);
  return Object.fromEntries(
    pairs.map((pair): [string, unknown] => {
      const [, name, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (name === undefined || text === undefined) {
        throw new UserError(`${flag} takes name=value, and got "${pair}".`);
      }
      const type = properties[name]?.type;
      if (type === "string") return [name, text];
      const value = jsonOrText(text);
      if (type !== "array" || Array.isArray(value)) return [name, value];
      const items = typeof value === "string" ? text.replace(/^\[|\]$/g, "").split(",") : [text];
      return [name, items.map((item) => jsonOrText(item.trim()))];
    }),
  );
}

export function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
