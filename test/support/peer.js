import { open } from "./wire.js";

export const TOOL = "run_configured_test_scenario";
export const ERAS = ["modern", "legacy"];

const REVISIONS = { modern: "2026-07-28", legacy: "2025-11-25" };
const CLIENT = { name: "wire-test", version: "1.0" };

/** The least that speaks MCP in one era, with every byte in sight. */
export function peer(
  url,
  era = "modern",
  { capabilities = {}, headers: always = {}, revision = REVISIONS[era] } = {},
) {
  let lastId = 0;
  const exchanges = [];
  const keep = (exchange) => exchanges[exchanges.push(exchange) - 1];

  const headersFor = (more) => ({
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": self.revision,
    ...(self.session && { "mcp-session-id": self.session }),
    ...always,
    ...more,
  });

  const self = {
    url,
    era,
    /** What its header says. */
    revision,
    session: undefined,
    /** All that it has begun. Those of requests have the `id` and `method`. */
    exchanges,

    post: (body, headers) =>
      keep(
        open(self.url, {
          headers: headersFor({ "content-type": "application/json", ...headers }),
          body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
        }),
      ),

    http: (method, headers) => keep(open(self.url, { method, headers: headersFor(headers) })),

    /** Sends a request, and gives the exchange while it is still under way. */
    begin(method, params = {}, { id = ++lastId, headers } = {}) {
      if (era === "legacy")
        return Object.assign(self.post({ jsonrpc: "2.0", id, method, params }, headers), {
          id,
          method,
        });
      const _meta = {
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientInfo": CLIENT,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
        ...params._meta,
      };
      const name = params.name ?? params.uri ?? params.taskId;
      const mirrored = { "mcp-method": method, ...(name && { "mcp-name": name }), ...headers };
      return Object.assign(
        self.post({ jsonrpc: "2.0", id, method, params: { ...params, _meta } }, mirrored),
        { id, method },
      );
    },

    request: (...request) => self.begin(...request).done,
    notify: (method, params) => self.post({ jsonrpc: "2.0", method, params }).done,
    reply: (id, result) => self.post({ jsonrpc: "2.0", id, result }).done,
    beginCall: (params, options) =>
      self.begin("tools/call", { name: TOOL, arguments: {}, ...params }, options),
    call: (...call) => self.beginCall(...call).done,

    /** server/discover, or initialize and its session. */
    async open() {
      if (era === "modern") return self.request("server/discover");
      self.session = undefined;
      const opened = await self.request("initialize", {
        protocolVersion: revision,
        capabilities,
        clientInfo: CLIENT,
      });
      self.session = opened.headers["mcp-session-id"];
      return opened;
    },

    listen: (notifications = { toolsListChanged: true }) =>
      era === "modern" ? self.begin("subscriptions/listen", { notifications }) : self.http("GET"),

    /** Calls the tool, and answers its one question in the era's way. Gives both. */
    async callAndAnswer(answer, params) {
      const call = self.beginCall(params);
      if (era === "modern") {
        const { requestState, inputRequests } = (await call.done).json.result;
        const [[key, question]] = Object.entries(inputRequests);
        const inputResponses = { [key]: await answer(question) };
        return { question, final: await self.call({ ...params, requestState, inputResponses }) };
      }
      await until(() => call.messages.length > 0);
      const [question] = call.messages;
      await self.reply(question.id, await answer(question));
      return { question, final: await call.done };
    },
  };
  return self;
}

/** Request ids from 1 to `count`. */
export const ids = (count) => Array.from({ length: count }, (_, index) => index + 1);

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** For `until`, where it waits for a server to start or for bulk work. It only ends a stuck test. */
export const LONG_MS = 150_000;

/** It asks ever less often, since most conditions cost the server a request. */
export async function until(condition, timeoutMs = 15_000) {
  for (const start = Date.now(); !(await condition()); ) {
    const waited = Date.now() - start;
    if (waited > timeoutMs) throw new Error(`Still not true after ${timeoutMs} ms: ${condition}`);
    await pause(Math.min(10 + waited / 5, 200));
  }
}
