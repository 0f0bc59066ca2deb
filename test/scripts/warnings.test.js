import { connectMisfire } from "mcp-misfire";
import { describe, expect, test } from "vitest";
import { at, user } from "../cli/support/command.js";
import { sharedAccount } from "../support/account.js";
import { onCall } from "../support/server.js";
import { OUTPUT_SCHEMAS, record } from "./schemas.js";

const server = sharedAccount();

const REFUSE = { effect: "reply", status: 502 };
const ORDER = { name: "create_order", inputSchema: record({ sku: { type: "string" } }) };
const rule = (when, ...effects) => ({ when, do: effects.length > 0 ? effects : [REFUSE] });
const when = (given, more) => ({ server: { tools: [ORDER], ...more }, rules: [rule(given)] });
const call = (more) => ({ method: "tools/call", ...more });
const tool = (more) => ({ server: { tools: [{ ...ORDER, ...more }] } });
const inject = (message, more) => ({ effect: "inject", message, ...more });
const edit = (more) => ({ effect: "edit", ...more });
const ROOTS = { effect: "ask", question: { kind: "roots" } };

const warningsOf = async (script) => (await server.api.validate({ script })).warnings;

describe("a script is accepted, with a warning", () => {
  // biome-ignore format: a table
  test.each([
    ["a misspelt method", when({ method: "tool/call" }), "rules.0.when.method", 'Did you mean "tools/call"?'],
    ["an HTTP method", when({ method: "GET" }), "rules.0.when.method", '"listen"'],
    ["a method of servers", when({ method: "elicitation/create" }), "rules.0.when.method", "Only a server"],
    ["a method of the other era", when({ method: "initialize", era: "modern" }), "rules.0.when.method", "Only legacy"],
    ["an OAuth endpoint with no OAuth", when({ method: "oauth/token" }), "rules.0.when.method", '"oauth": {}'],
    ["a misspelt tool", when(call({ name: "create_ordr" })), "rules.0.when.name", 'Did you mean "create_order"?'],
    ["a misspelt prompt", when({ method: "prompts/get", name: "valid" }), "rules.0.when.name", '"valid_prompt"'],
    ["a name on a list", when({ method: "tools/list", name: "create_order" }), "rules.0.when.name", "names no tool"],
    ["a pointer that skips arguments", when(call({ params: { "/sku": "A1" } })), "rules.0.when.params./sku", '"/arguments/sku"'],
    ["a pointer from the message", when(call({ params: { "/params/name": "a" } })), "rules.0.when.params./params/name", '"/name"'],
    ["a misspelt argument", when(call({ params: { "/arguments/skuu": 1 } })), "rules.0.when.params./arguments/skuu", '"/arguments/sku"'],
    ["a scope with no OAuth", when({ lacksScope: "write" }), "rules.0.when.lacksScope", "Every request"],
    ["a scope that all tokens have", when({ lacksScope: "mcp" }, { oauth: {} }), "rules.0.when.lacksScope", "extraScopes"],
    ["a challenge with no OAuth", when({ auth: "missing" }), "rules.0.when.auth", '"oauth": {}'],
    ["a challenge to an OAuth endpoint", when({ method: "oauth/token", auth: "expired" }, { oauth: {} }), "rules.0.when.auth", "Only an MCP request"],
    ["a poll with no tasks", when({ method: "tasks/get" }), "rules.0.when.method", '"tasks": {}'],
    ["the error of an endless task", { server: { tasks: { workMs: "forever", error: { message: "x" } } } }, "server.tasks.error", "no task ends"],
    ["a title beside a schema", { server: { ask: { kind: "form", message: "x", title: "y", schema: record({}) } } }, "server.ask.title", "ignored"],
    ["a lifetime with no modern client", { server: { revisions: ["2025-11-25"], cache: { ttlMs: 1 } } }, "server.cache", "2026-07-28"],
    ["a keep-alive with no interval", onCall({ effect: "frame", keepAliveEvent: "ping" }), "rules.0.do.0.keepAliveEvent", "keepAliveMs"],
    ["an issuer with no OAuth", onCall({ effect: "change", what: "move_issuer" }), "rules.0.do.0.what", '"oauth": {}'],
    ["no chance", when({ chance: 0 }), "rules.0.when.chance", "will not fire"],
    ["a seed alone", when({ seed: 2 }), "rules.0.when.seed", "no chance"],
    ["a cut on listen with no sessions", { rules: [rule({ method: "listen" }, { effect: "cut", at: "body" })] }, "rules.0.when.method", '"sessions": true'],
    ["tokens with no OAuth", onCall({ effect: "change", what: "expire_tokens" }), "rules.0.do.0.what", '"oauth": {}'],
    ["sessions with none", onCall({ effect: "change", what: "forget_sessions" }), "rules.0.do.0.what", '"sessions": true'],
    ["a delay that is not kept", { server: { oauth: {} }, ...onCall({ effect: "change", what: "expire_tokens", afterMs: 5 }) }, "rules.0.do.0.afterMs", "ignored"],
    ["the removal of no tool", onCall({ effect: "change", what: "remove_tool", name: "x" }), "rules.0.do.0.name", "will not change"],
    ["a line ending in JSON", onCall({ effect: "frame", as: "json", lineEnding: "cr" }), "rules.0.do.0.lineEnding", "only a stream"],
    ["JSON with injected messages", onCall({ effect: "frame", as: "json" }, inject({ method: "x" })), "rules.0.do.0.as", "is a stream"],
    ["a pause between no chunks", onCall({ effect: "frame", chunkDelayMs: 9 }), "rules.0.do.0.chunkDelayMs", "chunkBytes"],
    ["a 204 with a body", onCall({ effect: "reply", status: 204, body: "x" }), "rules.0.do.0.body", "no body"],
    ["a frame around a 204", onCall({ effect: "reply", status: 204 }, { effect: "frame", as: "sse" }), "rules.0.do.1", "no body"],
    ["a second answer", onCall(REFUSE, { effect: "error" }), "rules.0.do.1", "the reply at rules.0.do.0 answers first"],
    ["an answer behind another rule's", { rules: [rule(call({ times: "always" })), rule(call({ nth: 3 }))] }, "rules.1.do.0", "answers first"],
    ["a wait behind a cut", onCall({ effect: "wait", ms: 9, at: "body" }, { effect: "cut", at: "headers" }), "rules.0.do.0", 'ends the response at "headers"'],
    ["an edit behind a cut", onCall({ effect: "cut" }, edit({ status: 500 })), "rules.0.do.1", 'ends the response at "start"'],
    ["a question of a tool that does not run", onCall(ROOTS, { effect: "error" }), "rules.0.do.0", "server's place"],
    ["a question of a list", { rules: [rule({ method: "tools/list" }, ROOTS)] }, "rules.0.do.0", "only a tool asks"],
    ["a question with no session", { rules: [rule(call({ era: "legacy" }), ROOTS)] }, "rules.0.do.0.question", '"sessions": true'],
    ["an edit of nothing", onCall(edit()), "rules.0.do.0", "changes nothing"],
    ["a status on a request", onCall(edit({ on: "request", status: 500 })), "rules.0.do.0.status", "only a response"],
    ["a pointer that skips result", onCall(edit({ set: { "/isError": true } })), "rules.0.do.0.set./isError", '"/result/isError"'],
    ["progress with no token", onCall(inject({ method: "notifications/progress" })), "rules.0.do.0.message", "held back"],
    ["a ping for modern clients", { rules: [rule(call({ era: "modern" }), inject({ method: "ping" }))] }, "rules.0.do.0.message", "held back"],
    ["news with no sessions", onCall(inject({ method: "x" }, { on: "listen" })), "rules.0.do.0.on", '"sessions": true'],
    ["a misspelt placeholder", onCall(edit({ fields: { n: "{{invocaton}}" } })), "rules.0.do.0.fields.n", "Did you mean {{invocation}}?"],
    ["a placeholder with spaces", onCall({ effect: "error", message: "{{ id }}" }), "rules.0.do.0.message", "Did you mean {{id}}?"],
    ["a size with a unit", tool({ result: { content: [], a: "{{fill:1MB}}" } }), "server.tools.0.result.a", "{{fill:N}}"],
    ["a window with no forMs", onCall({ ...REFUSE, headers: { "retry-after": "{{secondsLeft}}" } }), "rules.0.do.0.headers.retry-after", "forMs"],
    ["an index outside inject", { server: { fields: { n: "{{index}}" } } }, "server.fields.n", "always 1"],
    ["a status for no sessions", { server: { unknownSessionStatus: 400 } }, "server.unknownSessionStatus", "sessions"],
    ["a misspelt field of a tool", tool({ reslut: {} }), "server.tools.0.reslut", 'Did you mean "result"?'],
    ["a key outside arguments", tool({ idempotencyKey: "/key" }), "server.tools.0.idempotencyKey", '"/arguments/key"'],
    ["a result beside code", tool({ use: "show_protocol", result: { content: [] } }), "server.tools.0.result", "ignored"],
    ["a schema that nothing fits", tool({ outputSchema: record({ a: { not: {} } }) }), "server.tools.0.outputSchema", "No value"],
    ["a schema with no end", tool({ outputSchema: record({ a: { $ref: "#" } }) }), "server.tools.0.outputSchema", "No value"],
    ["a schema of endless size", tool({ outputSchema: record({ a: { type: "array", minItems: 1e12 } }) }), "server.tools.0.outputSchema", "No value"],
  ])("for %s", async (_, script, path, words) => {
    expect(await warningsOf(script)).toEqual([
      { path: `script.${path}`, message: expect.stringContaining(words) },
    ]);
  });
});

describe("there is no warning", () => {
  // biome-ignore format: a table
  test.each([
    ["an extension's method", when({ method: "acme/refund", params: { "/id": 1 } })],
    ["a tool that a rule adds", { rules: [rule(call(), { effect: "change", what: "add_tool", name: "b" }), rule(call({ name: "b" }))] }],
    ["a tool that an edit lists", { rules: [rule({ method: "tools/list" }, edit({ set: { "/result/tools/-": { name: "b" } } })), rule(call({ name: "b" }))] }],
    ["a tool that fills a page", when(call({ name: "tool_9" }), { paging: { facet: "tools", totalItems: 9, pageSize: 3 } })],
    ["an argument of an open schema", { server: { tools: [{ name: "a" }] }, rules: [rule(call({ params: { "/arguments/x": 1 } }))] }],
    ["answers to different calls", { rules: [rule(call()), rule(call({ nth: 2 }))] }],
    ["a wait before a cut at the same point", onCall({ effect: "wait", ms: 9 }, { effect: "cut" })],
    ["a cut of modern listeners", { rules: [rule({ method: "listen", era: "modern" }, { effect: "cut" })] }],
    ["escaped braces, and JSON in a body", onCall({ ...REFUSE, body: '{{{{name}} {"a":{"b":{}}}' })],
    ["a pattern that would backtrack for ever", tool({ outputSchema: record({ a: { const: `${"a".repeat(64)}!`, pattern: "^(a+)+$|!" } }) })],
  ])("for %s", async (_, script) => {
    expect(await warningsOf(script)).toEqual([]);
  });

  test("for any case of the catalog, with the default tool or with one's own", async () => {
    const template = { type: "object", properties: { text: { description: "As {{name}}." } } };
    const tools = [
      { name: "render", inputSchema: template, outputSchema: OUTPUT_SCHEMAS.from_zod, tags: [] },
      { ...ORDER, result: { content: [] } },
    ];
    const warned = [];
    for (const { cases, quickParams: params } of await server.api.scenarios()) {
      for (const { id: scenario } of cases) {
        for (const arming of [{ scenario }, { scenario, params, tools, markers: true }]) {
          const { warnings } = await server.api.validate(arming);
          warned.push(...warnings.map((warning) => ({ scenario, ...warning })));
        }
      }
    }
    expect(warned).toEqual([]);
  });

  test("for any of the schemas that a value can be made for", async () => {
    const tools = Object.entries(OUTPUT_SCHEMAS).map(([name, outputSchema]) => ({
      name,
      outputSchema,
    }));
    expect(await warningsOf({ server: { tools } })).toEqual([]);
  });
});

test("a run and a saved script have their warnings too", async () => {
  const script = when({ method: "tool/call" });
  const warnings = await warningsOf(script);
  expect(await server.api.request("PUT", "/api/scripts/dead", script)).toMatchObject({ warnings });
  expect(await server.api.request("GET", "/api/scripts/dead")).toMatchObject({ warnings });
  const { id } = await server.arm("custom.dead");
  expect(await server.api.run(id)).toMatchObject({ warnings });
});

test("a scenario that is aimed at a misspelt tool is warned of", async () => {
  const arming = { scenario: "errors.tool_error", params: { tool: "create_ordr" }, tools: [ORDER] };
  expect((await connectMisfire(server).arm(arming)).warnings).toMatchObject([
    { message: expect.stringContaining('Did you mean "create_order"?') },
  ]);
});

test("the commands print each warning once, with the line of its file", async () => {
  const me = user();
  me.write("tools.yaml", "tools:\n  - name: create_order\n    reslt: {}\n");
  me.write(
    "script.yaml",
    `rules:
  - when: { name: create_order }
    do: [{ effect: cut }]
  - do: [{ effect: cut }]
    when:
      method: tool/call
`,
  );
  const used = await me.run("use", at(server), "--script", "script.yaml", "--tools", "tools.yaml");
  expect(used.stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/^Warning: tools\.yaml, line 3: tools\[0\]\.reslt: .*"result"/),
    expect.stringMatching(/^Warning: script\.yaml, line 6: rules\[1\]\.when\.method: /),
  ]);
  const flags = ["--scenario", "result.empty:empty_object", "--param", "tool=nothing", "--json"];
  expect(await me.run("call", at(server), flags)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\{"outcome":"success"/),
    stderr: expect.stringMatching(/^Warning: script\.rules\.0\.when\.name: .*"nothing".*\n$/),
  });
});

test("a case's id and another kind are at odds on the command line too", async () => {
  expect(
    await user().run("use", at(server), "framing.sse:crlf", "--param", "kind=cr"),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Got "cr", but the case's id says "crlf"`),
  });
});
