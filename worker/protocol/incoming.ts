import { asObject, asString, isObject, type JsonObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import type { OAuthEndpoint } from "../../core/oauth-endpoints.ts";
import { Problem } from "../../core/problem.ts";
import { type Era, eraOf, metaKey } from "../../core/revisions.ts";
import { parseBody } from "../request-body.ts";
import type { Connection } from "./connection.ts";

export type RequestId = string | number;

/** What a client sent, parsed once for the rules, the healthy server and the record. */
export interface Incoming {
  kind:
    | "request"
    | "notification"
    | "response"
    | "batch"
    /** The legacy GET, without and with `Last-Event-ID`. */
    | "listen"
    | "resume"
    /** Any other HTTP method, DELETE for one. */
    | "bodiless"
    | "oauth"
    /** What the stdio process says of its process, which is no MCP message. */
    | "process"
    /** The GET of the schema that `{{schemaUrl}}` leads to. */
    | "schema"
    | "malformed";
  /** Its body has been read. */
  request: Request;
  httpMethod: string;
  headers: Headers;
  body: unknown;
  /** In front of a user's server: the body with its numbers as written, which is what is passed on. */
  exactBody?: unknown;
  method: string | null;
  id: RequestId | null;
  params: JsonObject;
  meta: JsonObject;
  /** The tool, prompt or resource. */
  name: string | null;
  era: Era;
  revision: string | null;
  /** The client's declared name and version. */
  client: string | null;
  /** Its URL has an `access_token` parameter, whose value goes no further than the edge. */
  tokenInQuery?: boolean;
  /** Its path ends with a slash, as no URL that Misfire gives out does. */
  addedSlash?: boolean;
  /** Of a request to the run's authorization server. */
  endpoint?: OAuthEndpoint;
  /** Of stdio and HTTP+SSE. */
  connection?: Connection;
  /** It was sent on a channel that has ended. */
  lostChannel?: boolean;
  /** A later leg of an `input_required` round trip. */
  followUp: boolean;
}

/** A request with no JSON-RPC message in it. */
export function bare(request: Request, kind: Incoming["kind"]): Incoming {
  const revision = request.headers.get("mcp-protocol-version");
  return {
    kind,
    request,
    httpMethod: request.method,
    headers: request.headers,
    body: undefined,
    method: null,
    id: null,
    params: {},
    meta: {},
    name: null,
    era: eraOf(revision),
    revision,
    client: null,
    followUp: false,
  };
}

/** Reads a request to the MCP endpoint. Throws a Problem if its body is not JSON-RPC. */
export function readIncoming(request: Request, text: string): Incoming {
  if (request.method === "GET") {
    return bare(request, request.headers.has("last-event-id") ? "resume" : "listen");
  }
  if (request.method !== "POST") return bare(request, "bodiless");

  const body = parseBody(text);
  if (!Array.isArray(body)) return readMessage(request, body);
  if (body.length === 0) throw notJsonRpc("it is an empty batch");
  for (const message of body) readMessage(request, message);
  return { ...bare(request, "batch"), body, method: "batch" };
}

/** The request as an `edit` has left it. */
export const withBody = (incoming: Incoming, body: unknown): Incoming =>
  incoming.exactBody === undefined
    ? { ...incoming, body }
    : { ...incoming, body: withPlainNumbers(body), exactBody: body };

export const isListening = ({ kind, method }: Incoming) =>
  kind === "listen" || (kind === "request" && method === "subscriptions/listen");

export const isOpening = ({ method }: Incoming) =>
  method === "initialize" || method === "server/discover";

export const asksAfterTask = (method: string | null) =>
  method === "tasks/get" || method === "tasks/result";

/** All but these may come only after the result of initialize. */
export const needsOpening = ({ method }: Incoming) =>
  method !== null && !/^(initialize|server\/discover|ping|notifications\/cancelled)$/.test(method);

export const opensChannel = ({ connection, kind, method }: Incoming) =>
  connection !== undefined &&
  (kind === "listen" || (kind === "process" && method === "stdio/start"));

/** Its answer goes on a channel, so has no HTTP status or headers. */
export const isOnChannel = ({ connection, kind }: Incoming) =>
  connection !== undefined && kind !== "listen";

export const isRequestId = (id: unknown): id is RequestId =>
  typeof id === "string" || Number.isSafeInteger(id);

const ENVELOPE_FIELDS = new Set(["jsonrpc", "id", "method", "params", "result", "error"]);

function readMessage(request: Request, body: unknown): Incoming {
  if (!isObject(body)) throw notJsonRpc("it is not an object");
  if (body.jsonrpc !== "2.0") throw notJsonRpc('"jsonrpc" is not "2.0"');
  if (Object.keys(body).some((key) => !ENVELOPE_FIELDS.has(key))) {
    throw notJsonRpc(`it has a field beside ${[...ENVELOPE_FIELDS].join(", ")}`);
  }
  const id = isRequestId(body.id) ? body.id : null;
  if (id === null && "id" in body && !("error" in body)) {
    throw notJsonRpc('"id" is neither a string nor a whole number');
  }
  const members = ["method", "result", "error"].filter((member) => member in body);
  if (members.length !== 1) throw notJsonRpc('it needs one of "method", "result" and "error"');
  if (members[0] !== "method") return { ...bare(request, "response"), body, id };

  const { method, params = {} } = body;
  if (typeof method !== "string") throw notJsonRpc('"method" is not a string');
  if (!isObject(params)) throw notJsonRpc('"params" is not an object');

  const http = bare(request, id === null ? "notification" : "request");
  const meta = asObject(params._meta);
  const claimed = asString(meta[metaKey("protocolVersion")]);
  const era = claimed === null ? http.era : "modern";
  const initializing = method === "initialize";
  return {
    ...http,
    body,
    method,
    id,
    params,
    meta,
    era,
    name: asString(method.startsWith("resources/") ? params.uri : params.name),
    revision: claimed ?? (initializing ? asString(params.protocolVersion) : http.revision),
    client: describeClient(initializing ? params.clientInfo : meta[metaKey("clientInfo")]),
    followUp: era === "modern" && method !== "tasks/update" && continues(params),
  };
}

/** Empty, these two say nothing, and must not take a first call past its rules. */
const continues = ({ requestState, inputResponses }: JsonObject) =>
  Boolean(requestState) || Object.keys(asObject(inputResponses)).length > 0;

function describeClient(info: unknown): string | null {
  const { name, version } = asObject(info);
  if (typeof name !== "string" || name === "") return null;
  return typeof version === "string" ? `${name} ${version}`.trim() : name;
}

const notJsonRpc = (cause: string) =>
  new Problem(
    400,
    "not_json_rpc",
    `The body is not a JSON-RPC message: ${cause}. Send one like {"jsonrpc":"2.0","id":1,"method":"tools/list"}.`,
  );
