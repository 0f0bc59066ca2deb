import { asObject, asString, type JsonObject } from "../../core/json.ts";
import type { Phase, Row } from "../../core/observation.ts";
import { callNameOf } from "../../core/plan.ts";
import { type Incoming, isListening } from "../protocol/incoming.ts";

/** Everything that the record keeps of a request passes through this file. */

const MAX_STRING = 256;
const MAX_PARAMS = 512;
const MAX_HEADER_NAMES = 2048;

const VISIBLE_HEADERS = new Set([
  "accept",
  "accept-encoding",
  "content-type",
  "content-length",
  "host",
  "user-agent",
  "mcp-protocol-version",
]);

/** Cloudflare and proxies add these on the way, so they say nothing of the client. */
const OF_THE_EDGE = /^(cf-|x-forwarded-|x-real-ip$|cdn-loop$)/;

const PHASES_BY_METHOD = new Map<string | null, Phase>([
  ["server/discover", "server_discover"],
  ["initialize", "initialize"],
  ["notifications/initialized", "client_initialized"],
  ["tools/list", "discovery"],
  ["resources/list", "discovery"],
  ["resources/templates/list", "discovery"],
  ["prompts/list", "discovery"],
  ["tools/call", "tool_execution"],
  ["resources/read", "resource_read"],
  ["prompts/get", "prompt_get"],
]);

/** SQLite ends a string at a NUL, and a cut can leave half a surrogate pair. */
export const clip = (text: string) =>
  text.slice(0, MAX_STRING).toWellFormed().replaceAll("\0", "\uFFFD");

const clipOrNull = (text: string | null) => (text === null ? null : clip(text));

export const recordedId = (id: Incoming["id"]) => (typeof id === "string" ? clip(id) : id);

/** `client` is the name that the caller gave when it opened its session. */
export function redact(incoming: Incoming, client: string | null = null) {
  const { method, connection } = incoming;
  // Those of the stdio process are ours, and say nothing of the client.
  const onStdio = connection?.transport === "stdio";
  const headers = onStdio ? new Headers() : incoming.headers;
  return {
    caller: clipOrNull(incoming.client ?? client ?? headers.get("user-agent")),
    httpMethod: onStdio ? "stdio" : clip(incoming.httpMethod),
    method: clipOrNull(method),
    name: clipOrNull(incoming.name),
    rpcId: recordedId(incoming.id),
    revision: clipOrNull(incoming.revision),
    phase: phaseOf(incoming),
    category: categoryOf(method),
    headers: redactHeaders(headers),
    params: redactParams(incoming),
  } satisfies Partial<Row>;
}

export function phaseOf(incoming: Incoming): Phase {
  const { kind, method } = incoming;
  if (kind === "malformed") return "malformed";
  if (kind === "oauth") return "auth";
  if (kind === "process") return "process";
  if (kind === "resume" || isListening(incoming)) return "listen";
  return PHASES_BY_METHOD.get(method) ?? (kind === "notification" ? "notification" : "protocol");
}

function categoryOf(method: string | null): Row["category"] {
  const [area] = (method ?? "").split("/", 1);
  return area === "tools" || area === "resources" || area === "prompts" ? area : "protocol";
}

function redactHeaders(headers: Headers): Record<string, string> {
  const kept: [string, string][] = [];
  let room = MAX_HEADER_NAMES;
  let omitted = 0;
  // An iterator would call into the runtime once for each header.
  headers.forEach((value, name) => {
    if (OF_THE_EDGE.test(name)) return;
    if (VISIBLE_HEADERS.has(name)) {
      kept.push([name, clip(value)]);
      return;
    }
    room -= Math.min(name.length, MAX_STRING) + "[redacted]".length;
    if (room >= 0) kept.push([clip(name), "[redacted]"]);
    else omitted += 1;
  });
  if (omitted > 0) kept.push(["…", `${omitted} more`]);
  return Object.fromEntries(kept);
}

function redactParams({ kind, method, params }: Incoming): JsonObject | null {
  if (kind === "oauth") return strings(params, ["grant_type", "scope"]);
  if (kind !== "request" && kind !== "notification") return null;
  if (method === "tools/call") {
    const plannedCall = callNameOf(params.arguments);
    return { ...strings(params, ["name"]), ...(plannedCall && { plannedCall }) };
  }
  if (method?.startsWith("tasks/")) return strings(params, ["taskId"]);
  if (method === "initialize") {
    const clientInfo = strings(asObject(params.clientInfo), ["name", "version"]);
    return { ...strings(params, ["protocolVersion"]), clientInfo };
  }
  const { _meta, inputResponses, requestState, ...rest } = params;
  // Arguments under any other method are most likely those of a misspelt tool call.
  if (method !== "prompts/get") delete rest.arguments;
  return JSON.stringify(rest).length <= MAX_PARAMS ? rest : null;
}

const strings = (source: JsonObject, keys: string[]) =>
  Object.fromEntries(
    keys.flatMap((key) => {
      const value = asString(source[key]);
      return value === null ? [] : [[key, clip(value)]];
    }),
  );
