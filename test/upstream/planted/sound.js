// A sound server of both eras, written by hand so that a defect can be planted anywhere in it.
// A defect's `change` edits the reply to a message. On HTTP, its `rewrite` edits a request before
// the server reads it, and its `http` may give another response.
import { randomUUID } from "node:crypto";

export const MODERN = "2026-07-28";
export const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26"];
export const meta = (name) => `io.modelcontextprotocol/${name}`;
export const say = (text) => ({ content: [{ type: "text", text }] });
export const refusal = (code, data) => ({ error: { code, message: "Refused", data } });

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
export const tool = (name, more) => ({
  name,
  inputSchema: object({ a: { type: "number" } }),
  annotations: { readOnlyHint: true },
  ...more,
});
const DOUBLE = tool("double", { outputSchema: object({ twice: { type: "number" } }) });
const capabilities = {
  tools: { listChanged: true },
  resources: {},
  prompts: {},
  logging: {},
  completions: {},
};
const serverInfo = { name: "sound", version: "1" };

const METHODS = {
  initialize: ({ protocolVersion: asked }) => ({
    protocolVersion: LEGACY.includes(asked) ? asked : LEGACY[0],
    capabilities,
    serverInfo,
  }),
  "server/discover": () => ({ supportedVersions: [MODERN], capabilities }),
  ping: () => ({}),
  "logging/setLevel": () => ({}),
  "completion/complete": () => ({ completion: { values: [] } }),
  "tools/list": ({ cursor }) =>
    cursor === undefined
      ? { tools: [], nextCursor: "" }
      : cursor === ""
        ? { tools: [DOUBLE] }
        : refusal(-32602),
  "tools/call"({ name, arguments: { a } = {} }) {
    if (name !== "double") return refusal(-32602);
    if (typeof a !== "number") return { ...say("Give a number"), isError: true };
    return { ...say(`${2 * a}`), structuredContent: { twice: 2 * a } };
  },
  "resources/list": () => ({ resources: [{ name: "note", uri: "note://1" }] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": ({ uri }) =>
    uri === "note://1" ? { contents: [{ uri, text: "Hi" }] } : refusal(-32602),
  "prompts/list": () => ({ prompts: [{ name: "greet", arguments: [{ name: "who" }] }] }),
  "prompts/get": ({ name }) => (name === "greet" ? { messages: [] } : refusal(-32602)),
};

const revisionOf = (message) => message.params?._meta?.[meta("protocolVersion")];

function responseTo(message) {
  const { method, params = {} } = message;
  const revision = revisionOf(message);
  if (revision && revision !== MODERN) return refusal(-32022, { supported: [MODERN] });
  if (revision && !params._meta[meta("clientCapabilities")]) return refusal(-32602);
  const result = METHODS[method]?.(params) ?? refusal(-32601);
  if (result.error) return result;
  const modern = {
    resultType: "complete",
    ttlMs: 0,
    cacheScope: "private",
    _meta: { [meta("serverInfo")]: serverInfo },
  };
  return { result: structuredClone({ ...result, ...(revision && modern) }) };
}

export const notification = (name, params) => ({
  jsonrpc: "2.0",
  method: `notifications/${name}`,
  params,
});

/** The messages that the server sends for one of the client's. */
export function repliesTo(message, defect) {
  const { id, method, params = {} } = message;
  if (method === undefined) return [];
  const progressToken = params._meta?.progressToken;
  const steps = progressToken === undefined ? [] : [1, 2];
  const reply = {
    before: steps.map((progress) => notification("progress", { progressToken, progress })),
    response: id === undefined ? undefined : { jsonrpc: "2.0", id, ...responseTo(message) },
  };
  if (method === "subscriptions/listen") {
    const _meta = { [meta("subscriptionId")]: id };
    reply.before = [
      notification("subscriptions/acknowledged", { _meta, notifications: params.notifications }),
    ];
    reply.response = undefined;
  }
  defect.change?.(message, reply);
  return [...reply.before, reply.response].filter(Boolean);
}

const METADATA = "/.well-known/oauth-protected-resource/mcp";

/** Gives a function from a request to `{ status, headers, json, events, open }`. */
export function httpHandler(defect) {
  const sessions = new Set();
  let eventId = 0;

  function guard({ headers, path }) {
    const origin = `http://${headers.host}`;
    if (headers.origin) return { status: 403 };
    if (!defect.needsToken) return undefined;
    if (path === METADATA)
      return { status: 200, json: { resource: `${origin}/mcp`, authorization_servers: [origin] } };
    if (path !== "/mcp") return { status: 404 };
    if (headers.authorization === "Bearer planted-token-1") return undefined;
    return {
      status: 401,
      headers: { "www-authenticate": `Bearer resource_metadata="${origin}${METADATA}"` },
    };
  }

  function modern({ headers, message }) {
    const { id, method, params } = message;
    const fits =
      headers["mcp-method"] === method &&
      headers["mcp-protocol-version"] === revisionOf(message) &&
      headers["mcp-name"] === (params.name ?? params.uri);
    if (!fits) return { status: 400, json: { jsonrpc: "2.0", id, ...refusal(-32020) } };
    const replies = repliesTo(message, defect);
    const status = { "-32601": 404, "-32602": 400, "-32022": 400 }[replies.at(-1)?.error?.code];
    if (status) return { status, json: replies.at(-1) };
    return {
      status: 200,
      events: replies.map((data) => ({ data })),
      open: method === "subscriptions/listen",
    };
  }

  function legacy({ method, headers, message }) {
    const opens = message?.method === "initialize";
    const id = opens ? (defect.sessionId?.() ?? randomUUID()) : headers["mcp-session-id"];
    if (opens) sessions.add(id);
    if (!id || !LEGACY.includes(headers["mcp-protocol-version"] ?? LEGACY[0]))
      return { status: 400 };
    if (!sessions.has(id)) return { status: 404 };
    if (method === "GET" || (method === "DELETE" && defect.keepsSessions)) return { status: 405 };
    if (method === "DELETE") return sessions.delete(id) && { status: 200 };
    const events = repliesTo(message, defect).map((data) => ({ id: ++eventId, data }));
    if (!("id" in message && message.method)) return { status: 202 };
    return { status: 200, headers: { "mcp-session-id": id }, events };
  }

  return (request) => {
    defect.rewrite?.(request);
    const { method, message } = request;
    const isBroken = method === "POST" && !message;
    const response =
      guard(request) ??
      (isBroken
        ? { status: 400 }
        : message && revisionOf(message)
          ? modern(request)
          : legacy(request));
    return defect.http?.(request, response) || response;
  };
}
