export type JsonObject = Record<string, unknown>;

/** A number that is held as it was written, as in numbers.ts, is no object. Node 20 has none. */
export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asString = (value: unknown) => (typeof value === "string" ? value : null);

/** The value that `text` spells, or undefined if it is not JSON. */
export function tryParse(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export function deeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => deeperThan(child, depth - 1));
}

const BYTES_PER_VALUE = 32;
/** A value that is in use is in memory as its text and its bytes too. */
export const COPIES = 3;

/** About how many bytes a JSON value takes in memory. Many small values weigh more than their text. */
export function weightOf(root: unknown): number {
  let weight = 0;
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    weight += BYTES_PER_VALUE + (typeof value === "string" ? value.length : 0);
    if (typeof value !== "object" || value === null) continue;
    for (const child of Array.isArray(value) ? value : Object.entries(value).flat())
      pending.push(child);
  }
  return weight;
}

/** The JSON pointer that leads on from `base` through `keys`. */
export const pointerTo = (base: string, ...keys: (string | number)[]): string =>
  [base, ...keys.map((key) => `${key}`.replaceAll("~", "~0").replaceAll("/", "~1"))].join("/");
