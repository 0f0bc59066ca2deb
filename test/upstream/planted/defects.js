// For each requirement, the sound server changed so that it breaks that one. It runs on HTTP in
// 2025-11-25, unless it says `stdio` or `modern`. `also` names the findings that rightly come with it.
import { meta, notification, refusal, say, tool } from "./sound.js";

/** Edits the reply to one method. */
export const on = (method, change, more) => ({
  change: (message, reply) =>
    message.method === method && change(reply, message.params ?? {}, message),
  ...more,
});
/** Edits its result. */
export const result = (method, change, more) =>
  on(method, ({ response }, params) => response.result && change(response.result, params), more);
export const replace = (reply, body) => {
  reply.response = { jsonrpc: "2.0", id: reply.response.id, ...body };
};
const answers = (method, body, more) => on(method, (reply) => replace(reply, body), more);
const errorsOf = (method, body, more) =>
  on(method, (reply) => reply.response.error && replace(reply, body), more);
const sends = (message, more) => on("tools/call", ({ before }) => before.push(message), more);
export const lists = (tools, more) =>
  result("tools/list", (it, { cursor }) => cursor === "" && it.tools.push(...tools), more);
export const schemaOf = (a) => ({ inputSchema: { type: "object", properties: { a } } });
const without = (capability) => result("initialize", (it) => delete it.capabilities[capability]);
/** Gives another status, where a request that passes the test would get `from`. */
const status = (from, to, test = () => true, more = {}) => ({
  http: (request, response) =>
    response.status === from && test(request) && { ...response, status: to },
  ...more,
});
const signIn = (http) => ({ needsToken: true, http });
const metadata = (change) => signIn((_, { json }) => void (json?.resource && change(json)));

const [stdio, modern] = [{ stdio: true }, { modern: true }];
const LOG = notification("message", { level: "info", data: "Working" });
const ROOTS = { jsonrpc: "2.0", id: "roots", method: "roots/list" };

export const DEFECTS = {
  handshake: result("initialize", (it) => Object.assign(it, { protocolVersion: "1.0" }), {
    anyRevision: true,
  }),
  crash: on("ping", () => process.exit(1), stdio),
  hang: on("misfire/no_such_method", (reply) => delete reply.response, { ...stdio, timeout: 5 }),
  lists: answers("prompts/list", refusal(-32601)),
  undeclared_list: without("prompts"),
  second_client: {
    change({ method }, reply) {
      if (method === "initialize" && this.isTaken) replace(reply, refusal(-32600));
      this.isTaken = true;
    },
    keepsSessions: true,
  },
  version_choice: result("initialize", (it, { protocolVersion }) =>
    Object.assign(it, { protocolVersion }),
  ),
  unsupported_version: on("server/discover", ({ response }) => delete response.error?.data, modern),
  required_meta: {
    ...modern,
    rewrite: ({ message }) =>
      Object.assign(message?.params._meta ?? {}, { [meta("clientCapabilities")]: {} }),
  },
  any_id: { change: ({ id }, reply) => typeof id === "string" && replace(reply, refusal(-32600)) },
  optional_params: {
    change: ({ method, params }, reply) =>
      method === "tools/list" && !params && replace(reply, refusal(-32603)),
  },
  split_message: {
    ...stdio,
    // It takes each read for whole messages, and here says so once the rest has come.
    start() {
      process.stdin.prependListener("data", (chunk) => {
        this.wasCut ||= !`${chunk}`.endsWith("\n");
      });
    },
    change(_, reply) {
      if (this.wasCut) this.wasCut = replace(reply, refusal(-32700));
    },
  },
  unknown_method: answers("misfire/no_such_method", { result: {} }),
  stays_running: { ...stdio, start: () => setInterval(() => {}, 1000) },

  stdout: { ...stdio, start: () => process.on("exit", () => console.log("A buffered print")) },
  json_rpc: on("tools/call", ({ response }) =>
    Object.assign(response, { error: response.error ?? null }),
  ),
  answers_notification: on(
    "notifications/initialized",
    ({ before }) => before.push({ jsonrpc: "2.0", id: null, ...refusal(-32601) }),
    stdio,
  ),
  response_id: on(
    "ping",
    ({ response }) => Object.assign(response, { id: `${response.id}` }),
    stdio,
  ),
  client_capability: sends(ROOTS),
  own_request: sends(ROOTS, modern),
  reserved_code: errorsOf("resources/read", refusal(-32002), modern),
  result_shape: result("initialize", (it) => delete it.serverInfo.version),
  notification_shape: sends(notification("message", { level: "warn", data: "" })),
  result_type: result("tools/call", (it) => delete it.resultType, modern),
  cache_hints: result("resources/read", (it) => delete it.ttlMs, modern),
  server_info: result("server/discover", (it) => delete it._meta, modern),

  ping: answers("ping", refusal(-32601)),
  late_cancellation: {
    ...stdio,
    change({ method }, reply) {
      if (method === "notifications/cancelled") this.isConfused = true;
      else if (this.isConfused && reply.response) this.isConfused = replace(reply, refusal(-32603));
    },
  },
  log_level: answers("logging/setLevel", refusal(-32601)),
  completion: answers("completion/complete", refusal(-32601)),
  invalid_cursor: errorsOf("tools/list", { result: { tools: [] } }),
  acknowledgment: on(
    "subscriptions/listen",
    ({ before }) => before.unshift(notification("tools/list_changed")),
    modern,
  ),
  progress_token: sends(notification("progress", { progressToken: "own", progress: 3 })),
  progress_order: on("tools/call", ({ before }) => before.reverse()),
  undeclared_logging: {
    change: (...it) => [without("logging"), sends(LOG)].map(({ change }) => change(...it)),
  },
  unasked_logs: sends(LOG, modern),
  endless_list: result("prompts/list", (it) => Object.assign(it, { nextCursor: "" })),

  invalid_schema: lists([tool("short", schemaOf({ type: "string", minLength: -1 }))], {
    also: ["refused_invalid_schema"],
  }),
  tool_name: lists([tool("two words")], { also: ["refused_name_characters", "refused_name_form"] }),
  duplicate_tool: lists([tool("twin"), tool("twin")], { also: ["refused_name_twice"] }),
  header_annotation: lists(
    [tool("route", schemaOf({ type: "number", "x-mcp-header": "A" }))],
    modern,
  ),
  output_schema: result("tools/call", (it) =>
    Object.assign(it, { structuredContent: { twice: "2" } }),
  ),
  strict_client: result("tools/list", ({ tools }) =>
    Object.assign(tools[0]?.outputSchema ?? {}, {
      $schema: "http://json-schema.org/draft-04/schema#",
    }),
  ),
  no_text: result("tools/call", (it) => it.content.pop()),
  internal_error: on(
    "tools/call",
    (reply) => reply.response.result?.isError && replace(reply, refusal(-32603)),
    { gate: "adversarial" },
  ),
  stack_trace: errorsOf(
    "tools/call",
    refusal(-32602, "Error: No tool\n    at call (/srv/app.js:12:3)"),
  ),
  accepts_invalid: result(
    "tools/call",
    (it) => Object.assign(it, { isError: false, structuredContent: { twice: 0 } }),
    { gate: "adversarial" },
  ),
  unknown_tool: errorsOf("tools/call", { result: say("Unknown tool") }),
  unknown_resource: errorsOf("resources/read", { result: { contents: [] } }),
  unknown_prompt: errorsOf("prompts/get", refusal(0)),

  notification_status: status(202, 204),
  content_type: {
    http: ({ message }, { events }) =>
      message?.method === "ping" && {
        status: 200,
        headers: { "content-type": "text/plain" },
        json: events[0].data,
      },
  },
  stream_unanswered: on("resources/templates/list", (reply) => delete reply.response),
  dns_rebinding: { rewrite: ({ headers }) => delete headers.origin },
  any_origin: {
    rewrite: ({ headers }) => headers.host.startsWith("127.") && delete headers.origin,
  },
  origin_status: status(403, 400),
  get: status(405, 404),
  stream_stays_open: { http: (_, response) => response.events && { ...response, open: true } },
  version_header: { rewrite: ({ headers }) => delete headers["mcp-protocol-version"] },
  header_mismatch: {
    ...modern,
    rewrite: ({ headers, message }) => Object.assign(headers, { "mcp-method": message?.method }),
  },
  unknown_method_status: status(404, 200, undefined, modern),
  broken_json: status(400, 500, ({ method, message }) => method === "POST" && !message),

  session_characters: { sessionId: () => `session ${Math.random()}` },
  session_shared: { sessionId: () => "1", keepsSessions: true },
  session_missing: status(400, 404, ({ headers }) => !headers["mcp-session-id"]),
  session_ended: status(404, 400, ({ headers }) => headers["mcp-session-id"]),
  session_unknown: { ...status(404, 400), keepsSessions: true },
  event_ids: {
    http: (_, { events = [] }) =>
      events.forEach((event, at) => void Object.assign(event, { id: at + 1 })),
  },

  sign_in_status: status(401, 403, undefined, { needsToken: true }),
  challenge: {
    ...signIn((_, { status, json }) => (status === 401 || json?.resource) && { status: 401 }),
    also: ["no_oauth"],
  },
  no_oauth: signIn(
    (_, { status, json }) =>
      (status === 401 || json?.resource) && {
        status: 401,
        headers: { "www-authenticate": "Bearer" },
      },
  ),
  resource_metadata: metadata((it) => delete it.authorization_servers),
  other_resource: metadata((it) => Object.assign(it, { resource: "https://example.com/mcp" })),
  invalid_token: {
    needsToken: true,
    rewrite: ({ headers }) =>
      headers.authorization && Object.assign(headers, { authorization: "Bearer planted-token-1" }),
  },
};
