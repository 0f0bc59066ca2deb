import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { bare, readIncoming } from "../../worker/protocol/incoming.ts";
import { redact } from "../../worker/record/redact.ts";
import { sharedAccount } from "../support/account.js";
import { ERAS, pause, TOOL } from "../support/peer.js";
import { settings } from "../support/properties.js";
import { onCall } from "../support/server.js";

const server = sharedAccount();

const some = (fields, required = []) =>
  fc.record(fields, { requiredKeys: required, noNullPrototype: true });
const effect = (name, fields, required = []) =>
  some({ effect: fc.constant(name), ...fields }, ["effect", ...required]);
const among = fc.constantFrom;

const text = fc.oneof(
  fc.string({ unit: "binary", maxLength: 20 }),
  fc.string({ unit: among("\r", "\n", "\u2028", ":", " ", "data:", "\0", '"', "é", "🔥") }),
);
const placeholder = among(
  "{{id}}",
  "{{response}}",
  "{{invocation}}",
  "{{otherId}}",
  "{{progressToken}}",
  "{{fill:70000}}",
  "{{nest:3}}",
  "a{{nest:2}}",
  "{{bytes:ff}}",
  "{{revision}}",
  "{{{{",
);
const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), text, placeholder);
const pointer = among(
  "",
  "/id",
  "/result",
  "/error",
  "/method",
  "/params",
  "/params/name",
  "/result/content",
  "/result/content/0",
  "/result/content/-",
  "/result/content/9/x",
  "/result/resultType",
  "/__proto__/x",
);
const status = among(200, 201, 202, 204, 205, 301, 304, 307, 400, 401, 429, 503);
const point = among("start", "ran", "headers", "response", "body", "tail");
const ms = fc.nat(3);

const framing = {
  lineEnding: among("lf", "crlf", "cr"),
  event: among("message", null),
  extraEvent: among("other"),
  comments: fc.boolean(),
  priming: fc.boolean(),
  retryMs: fc.nat(600_000),
  multiline: fc.boolean(),
  chunkBytes: fc.integer({ min: 1, max: 300 }),
  splitCharacters: fc.boolean(),
};

const headers = some({
  "retry-after": among("1", "{{secondsLeft}}", "{{id}}"),
  "content-type": among("text/event-stream", "text/html", "", "{{revision}}"),
  location: among("{{url}}/moved"),
});
const question = fc.oneof(
  some({ kind: among("roots"), timeoutMs: ms }, ["kind", "timeoutMs"]),
  some({ kind: among("form", "url", "sampling"), message: text, timeoutMs: ms }, [
    "kind",
    "message",
    "timeoutMs",
  ]),
  fc.constant({ kind: "state" }),
);

const anyEffect = fc.oneof(
  effect("reply", {
    status,
    headers,
    body: fc.oneof(text, placeholder, fc.json({ maxDepth: 2 })),
    execute: fc.boolean(),
  }),
  effect("error", {
    code: fc.integer(),
    message: fc.oneof(text, placeholder),
    data: value,
    status,
  }),
  effect("edit", {
    on: among("request", "response"),
    set: fc.dictionary(pointer, value, { maxKeys: 3 }),
    remove: fc.array(pointer, { maxLength: 2 }),
    fields: fc.dictionary(text, value, { maxKeys: 2 }),
    status,
    headers,
  }),
  effect(
    "inject",
    {
      message: fc.oneof(value, some({ method: text, params: value })),
      count: among(1, 3),
      on: among("response", "listen"),
      awaitReply: fc.boolean(),
      replyTimeoutMs: ms,
      force: fc.boolean(),
    },
    ["message", "replyTimeoutMs"],
  ),
  effect("frame", {
    ...framing,
    chunkBytes: among(500, 65_536),
    as: among("json", "sse"),
    encoding: among("gzip", "false_gzip"),
  }),
  effect("wait", { ms, at: point, ignoreCancel: fc.boolean() }, ["ms"]),
  effect("cut", { at: point, how: among("end", "abort") }),
  effect(
    "change",
    {
      what: among("forget_sessions", "expire_tokens", "add_tool", "remove_tool", "rename_tool"),
      name: among(TOOL, "t"),
      newName: among("u"),
    },
    ["what", "name", "newName"],
  ),
  effect("ask", { question }, ["question"]),
);

const tool = some(
  {
    name: among(TOOL, "t"),
    inputSchema: fc.dictionary(among("type", "properties", "required"), value),
    use: among("close_ticket", "show_protocol"),
    result: fc.constant({ content: [{ type: "text", text: "{{id}}" }] }),
  },
  ["name"],
);

const script = some(
  {
    server: some({
      sessions: fc.boolean(),
      revisions: fc.subarray(["2026-07-28", "2025-11-25", "2025-03-26"], { minLength: 1 }),
      extraTools: fc.array(tool, { maxLength: 2 }),
      structured: fc.boolean(),
      ask: question,
      fields: fc.dictionary(text, value, { maxKeys: 2 }),
    }),
    rules: fc.array(
      fc.record({
        when: fc.record({
          method: among("*", "*", "tools/call", "listen", "resume"),
          times: among("always"),
        }),
        do: fc.array(anyEffect, { minLength: 1, maxLength: 4 }),
      }),
      { maxLength: 3 },
    ),
  },
  ["server", "rules"],
);

const methods = among(
  "tools/call",
  "tools/call",
  "tools/list",
  "resources/read",
  "prompts/get",
  "initialize",
  "server/discover",
  "subscriptions/listen",
  "ping",
  "logging/setLevel",
  "notifications/cancelled",
  "",
);
const params = some({
  name: among(TOOL, "t", "valid_prompt"),
  uri: among("test://resources/invalid", "?"),
  arguments: value,
  cursor: value,
  requestState: value,
  inputResponses: value,
  notifications: value,
  requestId: value,
  _meta: some({ progressToken: value }),
});

const request = fc.oneof(
  { weight: 3, arbitrary: fc.constant(["beginCall"]) },
  {
    weight: 5,
    arbitrary: fc.tuple(
      fc.constant("begin"),
      methods,
      params,
      some({ id: fc.oneof(text, fc.integer()) }),
    ),
  },
  {
    weight: 2,
    arbitrary: fc.tuple(
      fc.constant("post"),
      fc.oneof(
        text,
        fc.json(),
        some({ jsonrpc: among("2.0"), id: value, method: methods, params, result: value }),
        fc.array(
          some({ jsonrpc: among("2.0"), id: fc.nat(1), method: methods, params }, [
            "jsonrpc",
            "method",
          ]),
        ),
      ),
    ),
  },
  {
    weight: 1,
    arbitrary: fc.tuple(
      fc.constant("http"),
      among("GET", "DELETE", "HEAD", "OPTIONS"),
      some({ "last-event-id": among("x", "listen-1.1", "post-1.0") }),
    ),
  },
);

test("any valid script with any request gives no 500 that it did not script, and one settled row", async () => {
  // An exception after the headers cannot be a 500, and shows only in the Worker's log.
  const log = vi.spyOn(console, "error");
  const property = fc.asyncProperty(
    script,
    among(...ERAS),
    fc.array(request, { minLength: 1, maxLength: 4 }),
    async (script, era, requests) => {
      const run = await server.arm(script);
      const peer = run.peer(era, {
        capabilities: { elicitation: { form: {}, url: {} }, roots: {}, sampling: {} },
      });
      await peer.open();
      for (const [how, ...details] of requests) {
        const exchange = peer[how](...details);
        // A listening stream never ends by itself.
        while (exchange.ending === null && exchange.status === null) await pause(2);
        await Promise.race([exchange.done, pause(30)]);
      }
      await run.end();
      await Promise.all(peer.exchanges.map(({ done }) => done));
      expect(peer.exchanges.filter(({ status }) => status === 500).map(({ text }) => text)).toEqual(
        [],
      );
      const rows = await run.rows();
      expect(rows.map(({ durationMs }) => durationMs !== null)).toEqual(
        peer.exchanges.map(() => true),
      );
    },
  );
  await fc.assert(property, settings(100));
  expect(log.mock.calls.flat().filter((line) => /Error/.test(line))).toEqual([]);
}, 600_000);

test("any framing parses back, with an independent parser, to the same messages", async () => {
  const note = (text) => ({ jsonrpc: "2.0", method: "notifications/note", params: { text } });
  const property = fc.asyncProperty(
    some(framing),
    fc.array(text, { maxLength: 3 }),
    text,
    among(...ERAS),
    async (framing, notes, message, era) => {
      const injects = notes.map((text) => ({
        effect: "inject",
        message: note(text.replaceAll("{{", "{{{{")),
      }));
      const call = async (...effects) =>
        (await server.arm(onCall({ effect: "edit" }, ...effects)))
          .peer(era)
          .call({ arguments: { message } });
      const [plain, framed] = await Promise.all([
        call(),
        call(...injects, { effect: "frame", as: "sse", ...framing }),
      ]);
      expect(framed.messages).toEqual([...notes.map(note), plain.json]);
    },
  );
  await fc.assert(property, settings(60));
}, 600_000);

test("redaction never lets a planted secret through", () => {
  const SECRET = "planted-secret";
  const { holder } = fc.letrec((tie) => ({
    holder: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(text, text).map((parts) => parts.join(SECRET)),
      fc.tuple(value, tie("holder")),
      fc.tuple(text, tie("holder")).map((entry) => Object.fromEntries([entry])),
      fc.constant({ [SECRET]: 1 }),
    ),
  }));
  const hidden = { _meta: holder, inputResponses: holder, requestState: holder };
  const body = fc.oneof(
    fc.record({
      id: fc.nat(),
      method: among("tools/call"),
      params: some({ name: text, arguments: holder, other: holder, ...hidden }),
    }),
    fc.record({
      id: fc.nat(),
      method: among("initialize"),
      params: some({
        capabilities: holder,
        clientInfo: some({ name: text, title: holder }),
        ...hidden,
      }),
    }),
    fc.record({ method: fc.oneof(methods, text), params: some(hidden) }),
    fc.record({ id: fc.nat(), result: holder }),
    fc.record({ id: fc.nat(), error: holder }),
  );
  const secretHeaders = fc.dictionary(
    among(
      "authorization",
      "cookie",
      "referer",
      "mcp-session-id",
      "mcp-param-key",
      "last-event-id",
      "x-api-key",
    ),
    fc.constant(SECRET),
  );
  const oauthParams = some({
    code: holder,
    refresh_token: holder,
    client_secret: holder,
    code_verifier: holder,
    state: holder,
    resource: holder,
  });

  const property = fc.property(
    body,
    fc.boolean(),
    secretHeaders,
    oauthParams,
    (message, batched, headers, params) => {
      const request = new Request(`https://misfire.invalid/mcp/${SECRET}`, {
        method: "POST",
        headers,
      });
      const json = { jsonrpc: "2.0", ...message };
      const mcp = readIncoming(request, JSON.stringify(batched ? [json] : json));
      const oauth = { ...bare(request, "oauth"), method: "oauth/token", params };
      expect(JSON.stringify([redact(mcp), redact(oauth)])).not.toContain(SECRET);
    },
  );
  fc.assert(property, settings(1000));
});
