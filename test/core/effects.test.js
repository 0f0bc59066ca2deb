import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { ERAS, pause, TOOL, until } from "../support/peer.js";
import { onCall } from "../support/server.js";

const server = sharedAccount();
const LOG = { method: "notifications/custom", params: { n: "{{index}}" } };

describe.each(ERAS)("on the %s wire", (era) => {
  /** The first call under these effects, its row and the run's facts. */
  async function bent(...effects) {
    const run = await server.arm(onCall(...effects));
    const call = await run.peer(era).call();
    const [row] = await run.calls();
    return { call, row, facts: await run.facts() };
  }

  test("reply replaces the response, and the tool does not run", async () => {
    const { call, row, facts } = await bent({
      effect: "reply",
      status: 418,
      headers: { "Retry-After": "7" },
      body: "call {{invocation}}",
    });
    expect(call).toMatchObject({ status: 418, text: "call 1", headers: { "retry-after": "7" } });
    expect(row).toMatchObject({ status: 418, outcome: "http_error", faults: ["reply"] });
    expect(facts.executions).toBe(0);
  });

  test("reply with execute runs the tool first, and its body can hold the id", async () => {
    const body = '{"jsonrpc":"2.0","id":"{{id}}","error":{"code":7,"message":"no"}}';
    const { call, row, facts } = await bent({ effect: "reply", execute: true, body });
    expect(call.json.id).toBe(1);
    expect(row).toMatchObject({ status: 200, outcome: "rpc_error", errorCode: 7 });
    expect(facts.executions).toBe(1);
  });

  test("error keeps the id's type, and an error status keeps the code", async () => {
    const run = await server.arm(
      onCall({ effect: "error", code: -1, message: "m", data: { id: "{{id}}" }, status: 500 }),
    );
    const call = await run.peer(era).call({}, { id: "007" });
    expect(call.json).toEqual({
      jsonrpc: "2.0",
      id: "007",
      error: { code: -1, message: "m", data: { id: "007" } },
    });
    expect(await run.calls()).toMatchObject([
      { status: 500, outcome: "http_error", errorCode: -1, rpcId: "007" },
    ]);
  });

  test("edit sets, appends and removes by pointer", async () => {
    const set = {
      "/result/content/-": { type: "text", text: "{{invocation}}" },
      "/result/a~1b/c": 1,
      "/result/__proto__": 2,
    };
    const { call } = await bent({
      effect: "edit",
      set,
      remove: ["/result/content/0", "/not/there"],
    });
    expect(call.json.result).toMatchObject({
      content: [{ type: "text", text: "1" }],
      "a/b": { c: 1 },
    });
    expect(call.text).toContain('"__proto__":2');
  });

  test("the first reply or error wins, and later stages work on it", async () => {
    const { call, row } = await bent(
      { effect: "edit", set: { "/error/message": "edited" } },
      { effect: "error", code: 1 },
      { effect: "reply", status: 503 },
      { effect: "frame", as: "sse" },
    );
    expect(call.text).toBe(
      'event: message\ndata: {"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"edited"}}\n\n',
    );
    expect(row.faults).toEqual(["edit", "error", "frame"]);
  });

  test("inject makes a stream, with paced messages before the response", async () => {
    const { call, row, facts } = await bent({
      effect: "inject",
      message: LOG,
      count: 3,
      intervalMs: 60,
    });
    expect(call.messages.map(({ params, id }) => params?.n ?? `response ${id}`)).toEqual([
      1,
      2,
      3,
      "response 1",
    ]);
    expect(call.chunks).toHaveLength(4);
    expect(call.endedAt).toBeGreaterThanOrEqual(175);
    expect(row.outcome).toBe("result");
    expect(facts.injected).toBe(3);
  });

  test("inject sends no progress without a token, unless it is forced", async () => {
    const message = {
      method: "notifications/progress",
      params: { progressToken: "{{progressToken}}", progress: 1 },
    };
    expect((await bent({ effect: "inject", message })).call.messages).toHaveLength(1);
    expect((await bent({ effect: "inject", message, force: true })).call.messages).toHaveLength(2);
  });

  test("frame changes line endings and chunks", async () => {
    const { call } = await bent({
      effect: "frame",
      as: "sse",
      lineEnding: "crlf",
      chunkBytes: 40,
      chunkDelayMs: 20,
    });
    expect(call.text).toMatch(/^event: message\r\ndata: \{.*\}\r\n\r\n$/);
    expect(call.chunks.slice(0, -1).map(({ bytes }) => bytes.length)).toEqual(
      Array(Math.ceil(call.bytes.length / 40) - 1).fill(40),
    );
    expect(call.endedAt).toBeGreaterThanOrEqual((call.chunks.length - 1) * 19);
  });

  test("frame can gzip a stream", async () => {
    const { call } = await bent({ effect: "frame", as: "sse", encoding: "gzip" });
    expect(gunzipSync(call.bytes).toString()).toMatch(/^event: message\ndata: /);
  });

  test.each([
    ["start", { status: null, sent: "none", executions: 0 }],
    ["ran", { status: null, sent: "none", executions: 1 }],
    ["headers", { status: 200, sent: "none", executions: 1 }],
    ["body", { status: 200, sent: "some", executions: 1 }],
  ])("wait at %s stalls there, with a pending row", async (at, expected) => {
    const run = await server.arm(onCall({ effect: "wait", ms: 60_000, at }));
    const call = run.peer(era).beginCall();
    await until(async () => (await run.calls()).length === 1 && call.status === expected.status);
    await pause(100);
    const { executions } = await run.facts();
    expect({ status: call.status, sent: call.text ? "some" : "none", executions }).toEqual(
      expected,
    );
    expect(await run.calls()).toMatchObject([
      { outcome: "pending", durationMs: null, cancelled: false },
    ]);

    call.close();
    await expect
      .poll(run.calls)
      .toMatchObject([{ outcome: "no_answer", cancelled: true, status: expected.status }]);
    expect(await run.facts()).toMatchObject({ cancelled: true, executions, openStreams: 0 });
    expect((await run.facts()).cancelledAfterMs).toBeGreaterThanOrEqual(95);
  });

  test("wait with ignoreCancel runs the tool after the client has gone", async () => {
    const run = await server.arm(onCall({ effect: "wait", ms: 1500, ignoreCancel: true }));
    const call = run.peer(era).beginCall();
    await until(async () => (await run.facts()).calls === 1);
    call.close();
    await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer", cancelled: true }]);
    expect((await run.facts()).executions).toBe(1);
  });

  test.each([
    ["start", "abort", { ending: "no_headers", status: null }, 0],
    ["ran", "abort", { ending: "no_headers", status: null }, 1],
    ["start", "end", { ending: "clean", status: 200, text: "" }, 0],
    ["headers", "abort", { ending: "aborted", status: 200, text: "" }, 1],
    ["headers", "end", { ending: "clean", status: 200, text: "" }, 1],
    ["body", "abort", { ending: "aborted", text: expect.stringMatching(/^\{.{40,}[^}]$/) }, 1],
    ["body", "end", { ending: "clean", text: expect.stringMatching(/^\{.{40,}[^}]$/) }, 1],
  ])("cut at %s by %s", async (at, how, expected, executions) => {
    const { call, row, facts } = await bent({ effect: "cut", at, how });
    expect(call).toMatchObject(expected);
    expect(row).toMatchObject({ outcome: "no_answer", cancelled: false, status: call.status });
    expect(facts.executions).toBe(executions);
  });

  test("change alters the tools, and says so on the listening stream", async () => {
    const change = {
      effect: "change",
      what: "rename_tool",
      name: TOOL,
      newName: "renamed",
      notify: 2,
    };
    const run = await server.arm({
      server: { sessions: true },
      rules: [{ when: { method: "prompts/list" }, do: [change] }],
    });
    const peer = run.peer(era);
    await peer.open();
    const stream = peer.listen();
    await until(() => stream.status === 200);
    await peer.request("prompts/list");
    await expect
      .poll(() =>
        stream.messages.filter(({ method }) => method === "notifications/tools/list_changed"),
      )
      .toHaveLength(2);
    expect((await peer.request("tools/list")).json.result.tools).toMatchObject([
      { name: "renamed" },
    ]);
    expect((await peer.call()).json.error.code).toBe(-32602);

    stream.close();
    await expect.poll(async () => (await run.facts()).openStreams).toBe(0);
    expect(await run.rows({ phase: "listen" })).toMatchObject([
      { outcome: "accepted", cancelled: false },
    ]);
  });

  test("generated values are expanded, but not in a client's own text", async () => {
    const run = await server.arm(
      onCall({
        effect: "edit",
        set: {
          "/result/big": "<{{fill:200000}}>",
          "/result/deep": "{{nest:2}}",
          "/result/kept": "{{{{id}} {{unknown}}",
        },
      }),
    );
    const call = await run.peer(era).call({ arguments: { message: "{{fill:9}}" } });
    expect(call.json.result.big).toBe(`<${"x".repeat(200_000)}>`);
    expect(call.json.result.deep.properties.child.properties.child).toEqual({ type: "string" });
    expect(call.json.result.kept).toBe("{{id}} {{unknown}}");
    expect(call.report.message).toBe("{{fill:9}}");
  });
});

describe("when", () => {
  const failing = (when) =>
    server.arm({ rules: [{ when, do: [{ effect: "reply", status: 503 }] }] });
  async function statuses(peer, count) {
    const seen = [];
    while (seen.length < count) seen.push((await peer.call()).status);
    return seen;
  }

  test("nth and times choose the matches", async () => {
    const run = await failing({ method: "tools/call", nth: 2, times: 2 });
    await run.peer().request("tools/list");
    expect(await statuses(run.peer(), 4)).toEqual([200, 503, 503, 200]);
  });

  test("name and era narrow a rule", async () => {
    const run = await failing({
      method: "prompts/get",
      name: "valid_prompt",
      era: "legacy",
      times: "always",
    });
    const get = async (era, name) => (await run.peer(era).request("prompts/get", { name })).status;
    expect([
      await get("modern", "valid_prompt"),
      await get("legacy", "invalid_prompt"),
      await get("legacy", "valid_prompt"),
    ]).toEqual([200, 200, 503]);
  });

  test("open is either opening, and * is any POST but no GET", async () => {
    const open = await failing({ method: "open", times: "always" });
    expect([
      (await open.peer("modern").open()).status,
      (await open.peer("legacy").open()).status,
      (await open.peer().call()).status,
    ]).toEqual([503, 503, 200]);
    const any = (await failing({ method: "*", times: "always" })).peer("legacy");
    expect([
      (await any.notify("notifications/initialized")).status,
      (await any.http("GET").done).status,
    ]).toEqual([503, 405]);
  });

  test("forMs counts from the first firing", async () => {
    const run = await failing({ method: "tools/call", forMs: 1500 });
    expect(await statuses(run.peer(), 2)).toEqual([503, 503]);
    await pause(1500);
    expect(await statuses(run.peer(), 2)).toEqual([200, 200]);
  });

  test("chance gives the same failures for the same seed", async () => {
    const draw = async (seed) =>
      statuses(
        (await failing({ method: "tools/call", times: "always", chance: 0.5, seed })).peer(),
        40,
      );
    const [first, again, other] = await Promise.all([draw(7), draw(7), draw(8)]);
    expect(again).toEqual(first);
    expect(other).not.toEqual(first);
    expect(first.filter((status) => status === 503).length).toSatisfy(
      (failures) => failures > 10 && failures < 30,
    );
  });

  test("a later leg of a round trip advances no rule, unless the rule asks", async () => {
    for (const [followUps, status] of [
      [false, 200],
      [true, 503],
    ]) {
      const rules = [
        {
          when: { method: "tools/call", nth: 2, followUps },
          do: [{ effect: "reply", status: 503 }],
        },
      ];
      const run = await server.arm({ server: { ask: { kind: "roots" } }, rules });
      const { final } = await run
        .peer("modern", { capabilities: { roots: {} } })
        .callAndAnswer(() => ({ roots: [] }));
      expect(final.status).toBe(status);
      expect((await run.facts()).calls).toBe(1);
    }
  });

  test("of 200 concurrent calls, exactly the 137th fails, and each has a row", async () => {
    const run = await server.arm("errors.tool_error", { onInvocation: 137 });
    const calls = await Promise.all(
      Array.from({ length: 200 }, (_, i) => run.peer(ERAS[i % 2]).call()),
    );
    expect(
      calls.filter(({ json }) => json.result.isError).map(({ report }) => report.invocation),
    ).toEqual([137]);
    expect(new Set(calls.map(({ report }) => report.invocation)).size).toBe(200);
    const outcomes = (await run.rows()).map(({ outcome }) => outcome);
    expect(outcomes).toEqual(Array(200).fill("result").with(136, "tool_error"));
  });
});

test("a script's own tools take the place of the default one, each with its own count", async () => {
  const tools = [
    {
      name: "create_order",
      inputSchema: { type: "object" },
      result: { content: [{ type: "text", text: "order {{invocation}}" }] },
    },
    { name: "plain" },
  ];
  const peer = (await server.arm({ server: { tools } })).peer();
  expect((await peer.request("tools/list")).json.result.tools).toEqual([
    { name: "create_order", inputSchema: { type: "object" } },
    { name: "plain", inputSchema: { type: "object" } },
  ]);
  await peer.call({ name: "create_order" });
  expect((await peer.call({ name: "plain" })).report).toEqual({
    scenarioId: "custom",
    invocation: 1,
  });
  expect((await peer.call({ name: "create_order" })).json.result.content[0].text).toBe("order 2");
});

test("an answer counts as given if the client hangs up between its last CR and LF", async () => {
  const frame = {
    effect: "frame",
    as: "sse",
    lineEnding: "crlf",
    splitLineEnds: true,
    chunkDelayMs: 100,
  };
  const run = await server.arm({ rules: [{ when: { method: "tools/call" }, do: [frame] }] });
  const call = run.peer().beginCall();
  await until(() => call.bytes.toString().endsWith("\r\n\r"));
  call.close();
  await expect.poll(async () => (await run.calls())[0].outcome).toBe("result");
});
