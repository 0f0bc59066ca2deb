/**
 * Carries JSON past the official client unchanged. That client rounds large numbers, drops fields
 * that it does not know, and rewrites some errors. So it is given only as much of a message as it
 * needs for routing, with the real content packed as text in one more field.
 */

import { randomUUID } from "node:crypto";
import { type JSONRPCMessage, ProtocolError } from "@modelcontextprotocol/client";
import { asObject, deeperThan, isObject, type JsonObject, tryParse } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { parseAsWritten, withPlainNumbers } from "../../core/numbers.ts";
import type { RpcError } from "../../core/upstream-messages.ts";

/** Random, so that no field of a server's or a client's can be mistaken for these. */
const PACKED = `misfire/packed-${randomUUID()}`;
const REFUSED = `misfire/refused-${randomUUID()}`;

/** The official client accepts this as the result of any method that is forwarded. */
const ANY_RESULT = {
  resultType: "complete",
  ttlMs: 0,
  cacheScope: "private",
  ...{ tools: [], resources: [], resourceTemplates: [], prompts: [] },
  ...{ content: [], contents: [], messages: [], completion: { values: [] } },
};

/** Finds the id of a response that is not valid JSON further on, as when Python writes NaN. */
const RESPONSE_START = /^\{\s*"jsonrpc":\s*"2\.0",\s*"id":\s*(\d+),\s*"(?:result|error)":/;

export const TOO_DEEP = `a message that is nested more than ${limits.upstreamDepth} deep`;

/** `visible` is what the official client sees. By default, the value with its numbers rounded. */
export const pack = (
  value: JsonObject,
  visible = asObject(withPlainNumbers(value)),
): JsonObject => ({
  ...visible,
  [PACKED]: JSON.stringify(value),
});

export function unpack(value: unknown): JsonObject | undefined {
  const text = asObject(value)[PACKED];
  return typeof text === "string" ? parseAsWritten(text) : undefined;
}

/** A client's error, in the form in which the official client takes one. */
export const asThrown = (error: RpcError) =>
  new ProtocolError(-32603, error.message, pack(error, {}));

/** What the server sent that could not be carried, if this is the `data` of such an error. */
export const refusalIn = (data: unknown) => asObject(data)[REFUSED];

/** Turns the text of a server's message into that which the official client is to read. */
export function packIncoming(text: string): string {
  const plain = tryParse(text);
  if (plain === undefined) {
    const id = RESPONSE_START.exec(text)?.[1];
    return id ? JSON.stringify(refusal(Number(id), "a response that is not valid JSON")) : text;
  }
  if (deeperThan(plain, limits.upstreamDepth)) {
    const { id, method } = asObject(plain);
    return method === undefined ? JSON.stringify(refusal(id, TOO_DEEP)) : text;
  }
  const exact: unknown = parseAsWritten(text);
  return JSON.stringify(Array.isArray(exact) ? exact.map(packMessage) : packMessage(exact));
}

/** Turns a message of the official client's into that which the server is to get. */
export function unpackOutgoing(message: JSONRPCMessage): JSONRPCMessage {
  if ("result" in message) return { ...message, result: unpack(message.result) ?? message.result };
  if ("error" in message) {
    const error = unpack(message.error.data);
    return error ? { ...message, error: { ...message.error, data: undefined, ...error } } : message;
  }
  const args = unpack(message.params?.arguments);
  return args ? { ...message, params: { ...message.params, arguments: args } } : message;
}

function packMessage(message: unknown): unknown {
  if (!isObject(message)) return message;
  const { jsonrpc, id, method, params, result, error } = message;
  if (method === "notifications/progress") {
    const { progressToken, ...progress } = asObject(params);
    return { jsonrpc, method, params: { progressToken, progress: 0, _meta: pack(progress, {}) } };
  }
  if (id === undefined || id === null) return message;
  if (method !== undefined)
    return { jsonrpc, id, method, params: isObject(params) ? pack(params) : params };
  if (isObject(error) && typeof error.message === "string")
    return { jsonrpc, id, error: { code: -32603, message: error.message, data: pack(error, {}) } };
  if (isObject(result)) return { jsonrpc, id, result: packResult(result) };
  return refusal(id, "a response with neither a result object nor an error with a message");
}

/** Only a modern client is to be told that a result is complete, and the Worker adds that. */
function packResult(result: JsonObject): JsonObject {
  const { resultType, ...content } = result;
  return pack(resultType === "complete" ? content : result, ANY_RESULT);
}

const refusal = (id: unknown, what: string) => ({
  jsonrpc: "2.0",
  id,
  error: { code: -32603, message: `The server sent ${what}`, data: { [REFUSED]: what } },
});
