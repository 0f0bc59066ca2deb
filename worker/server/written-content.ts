import type { CallToolResult } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../../core/json.ts";

/**
 * The SDK checks each content block of a result, and drops the keys that it does not know. It
 * leaves a result's other members alone, so a script's own blocks go past it as one of those.
 */
const CARRIER = "misfire/content";

export const hideContent = ({ content = [], ...rest }: JsonObject): CallToolResult => ({
  content: [],
  ...rest,
  [CARRIER]: content,
});

/** What a call gives that is no tool result at all, such as a task's handle, goes past it whole. */
const WHOLE = "misfire/whole";

export const inPlaceOfResult = (whole: JsonObject): CallToolResult => ({
  content: [],
  [WHOLE]: whole,
});

export function shownResult(result: JsonObject): JsonObject {
  if (WHOLE in result) return { _meta: result._meta, ...asObject(result[WHOLE]) };
  if (!(CARRIER in result)) return result;
  const { [CARRIER]: content, ...rest } = result;
  return { ...rest, content };
}

/** Undoes both in a response, or in each of a batch. */
export function restoreContent(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(restoreContent);
  const result = asObject(asObject(message).result);
  const shown = shownResult(result);
  return shown === result ? message : { ...asObject(message), result: shown };
}
