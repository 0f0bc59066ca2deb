/** Since 2026-07-28, a client repeats parts of a request in HTTP headers. */

import { asObject, asString, type JsonObject } from "../../../core/json.ts";

export function mirroredHeaders(
  { method, params }: JsonObject,
  tools: JsonObject[],
): Record<string, string | undefined> {
  const { name, uri, arguments: args } = asObject(params);
  const tool = method === "tools/call" ? tools.find((it) => it.name === name) : undefined;
  return {
    "mcp-method": asString(method) ?? undefined,
    "mcp-name": encoded(name ?? uri),
    ...Object.fromEntries(fromArguments(tool?.inputSchema, args)),
  };
}

function fromArguments(schema: unknown, value: unknown): [string, string | undefined][] {
  const { properties, "x-mcp-header": header } = asObject(schema);
  if (isHeaderName(header)) return [[`mcp-param-${header.toLowerCase()}`, encoded(value)]];
  return Object.entries(asObject(properties)).flatMap(([key, child]) =>
    fromArguments(child, asObject(value)[key]),
  );
}

export const isHeaderName = (name: unknown): name is string =>
  typeof name === "string" && /^[\w!#$%&'*+.^`|~-]+$/.test(name);

function encoded(value: unknown): string | undefined {
  if (value === undefined || (typeof value === "object" && !JSON.isRawJSON(value)))
    return undefined;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !text.startsWith("=?base64?");
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
