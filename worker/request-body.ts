import { deeperThan } from "../core/json.ts";
import { byteSize, limits } from "../core/limits.ts";
import { Problem } from "../core/problem.ts";

/** Parses a request body. */
export function parseBody(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const cause = text.trim() === "" ? "it is empty" : String(error).replace(/^\w+: /, "");
    throw new Problem(400, "invalid_json", `The body is not JSON: ${cause}. Send one JSON value.`);
  }
  if (deeperThan(value, limits.jsonDepth)) {
    const message = `The body is nested more than ${limits.jsonDepth} deep. Flatten it.`;
    throw new Problem(413, "too_deep", message);
  }
  return value;
}

export const tooLarge = (maxBytes: number) =>
  new Problem(413, "too_large", `The body is larger than ${byteSize(maxBytes)}. Send less.`);
