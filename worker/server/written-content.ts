import type { CallToolResult } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../json.ts";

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

/** Undoes `hideContent` in a response, or in each of a batch. */
export function restoreContent(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(restoreContent);
  const result = asObject(asObject(message).result);
  if (!(CARRIER in result)) return message;
  const { [CARRIER]: content, ...rest } = result;
  return { ...asObject(message), result: { ...rest, content } };
}
