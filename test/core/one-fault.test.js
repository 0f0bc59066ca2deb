// A scenario breaks one thing, and the record says only what really happened.
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { discover } from "../support/oauth.js";
import { ERAS, peer, TOOL, until } from "../support/peer.js";
import { onCall } from "../support/server.js";

const server = sharedAccount();

describe("a client's own mistake is not bent", () => {
  test.each(["errors.tool_error", "stream.ends_unanswered", "framing.sse"])(
    "%s leaves a 406 as it is",
    async (scenario) => {
      const mistake = (run) => run.peer("legacy", { headers: { accept: "text/plain" } }).call();
      const run = await server.arm(scenario);
      const { text } = await mistake(await server.arm("baseline"));
      expect(await mistake(run)).toMatchObject({ status: 406, text });
      expect(await run.calls()).toMatchObject([{ outcome: "http_error", faults: [] }]);
      expect([(await run.facts()).faults, await run.reached()]).toEqual([0, false]);
    },
  );

  test.each(ERAS)("on %s, the error for an unknown tool gains no result", async (era) => {
    const run = await server.arm("errors.tool_error");
    const { json } = await run.peer(era).call({ name: "misspelt" });
    expect(Object.keys(json).sort()).toEqual(["error", "id", "jsonrpc"]);
    expect(await run.calls()).toMatchObject([{ outcome: "rpc_error", faults: [] }]);
  });
});

test("reading the always-on invalid resource does not reach a scenario", async () => {
  const run = await server.arm("errors.tool_error");
  await run.peer().request("resources/read", { uri: "test://resources/invalid" });
  expect([(await run.facts()).faults, await run.reached()]).toEqual([1, false]);
});

test("a first call with empty round-trip fields meets its fault", async () => {
  const run = await server.arm("errors.jsonrpc_error");
  expect((await run.peer().call({ inputResponses: {} })).json.error.code).toBe(-32602);
});

test("a batch that cancels its own request is answered", async () => {
  const run = await server.arm("baseline");
  const { status } = await run.peer("legacy", { revision: "2025-03-26" }).post([
    { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: TOOL } },
    { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } },
  ]).done;
  expect(status).toBe(200);
  expect(await run.rows()).toMatchObject([{ method: "batch", outcome: "result" }]);
});

test("a tool that is removed after the first call answers that call", async () => {
  const mutations = [{ action: "remove", toolName: TOOL }];
  const client = (await server.arm("catalog.mutation", { mutations })).peer();
  expect((await client.call()).report.invocation).toBe(1);
  expect((await client.call()).json.error.code).toBe(-32602);
});

test.each([
  ["2025-03-26", "elicitation.approval", {}],
  ["2025-06-18", "elicitation.url_mode", { url: {} }],
])("%s is not asked the question of %s, which it lacks", async (revision, id, elicitation) => {
  const client = (await server.arm(id)).peer("legacy", { revision, capabilities: { elicitation } });
  await client.open();
  expect((await client.call()).report.elicitationOutcome).toBe("unsupported");
});

test("a save ends a legacy call whose question can no longer be answered", async () => {
  const { id, url } = await server.api.use({ scenario: "elicitation.approval" });
  const client = peer(url, "legacy", { capabilities: { elicitation: {} } });
  await client.open();
  const call = client.beginCall();
  await until(() => call.messages.length > 0);
  await server.api.use({ scenario: "baseline" });
  await call.done;
  expect((await server.api.observations({ run: id }))[0].outcome).toBe("no_answer");
});

describe("with the user's own tools", () => {
  const tools = [{ name: "order", result: { content: [{ type: "text", text: "done" }] } }];
  async function visit(scenario, kind) {
    const client = peer((await server.api.arm({ scenario, params: { kind }, tools })).url);
    const call = async () => (await client.call({ name: "order" })).json.result;
    const listed = (await client.request("tools/list")).json.result.tools;
    return { listed, first: await call(), second: await call() };
  }

  test("a result can break its schema", async () => {
    const { listed, first, second } = await visit("result.schema_mismatch", "missing_structured");
    expect(Object.keys(listed[0])).toEqual(["name", "inputSchema", "outputSchema"]);
    expect(first).not.toHaveProperty("structuredContent");
    expect(second).toMatchObject({ ...tools[0].result, structuredContent: { invocation: 2 } });
  });

  test("a name can be a duplicate", async () => {
    const { listed } = await visit("catalog.awkward_tool", "duplicate_name");
    expect(listed.map(({ name }) => name)).toEqual(["order", "order"]);
  });
});

describe("the outcome is what a client can read", () => {
  const type = (value) => ({ "content-type": value });
  const RESPONSE = '{"jsonrpc":"2.0","id":{{id}},"result":{"content":[]}}';
  const events = (body) => ({ effect: "reply", headers: type("text/event-stream"), body });

  test.each([
    ["JSON that claims to be events", "malformed", events(RESPONSE)],
    [
      "an answer that claims so",
      "malformed",
      { effect: "edit", headers: type("text/event-stream") },
    ],
    [
      "events that claim to be JSON",
      "malformed",
      { effect: "inject", message: { method: "notifications/message" } },
      { effect: "edit", headers: type("application/json") },
    ],
    ["a response in an event of another name", "malformed", { effect: "frame", event: "other" }],
    [
      "a response before a notification",
      "result",
      events(`data: ${RESPONSE}\n\ndata: {"jsonrpc":"2.0","method":"notifications/message"}\n\n`),
    ],
  ])("%s is %s", async (_, outcome, ...effects) => {
    const run = await server.arm(onCall(...effects));
    await run.peer("legacy").call();
    expect(await run.calls()).toMatchObject([{ outcome }]);
  });

  test.each(ERAS)("JSON for a %s listening stream is malformed", async (era) => {
    const run = await server.arm("listen.refused", { kind: "json_200" });
    const client = run.peer(era);
    await client.open();
    await client.listen().done;
    expect(await run.rows({ phase: "listen" })).toMatchObject([{ outcome: "malformed" }]);
  });

  test("a page in place of OAuth metadata is malformed", async () => {
    const run = await server.arm("oauth.bad_metadata", { kind: "html" });
    await (await (await discover(run.url)).metadata()).text();
    expect(await run.rows({ method: "oauth/server_metadata" })).toMatchObject([
      { outcome: "malformed" },
    ]);
  });
});

test("a modern call inherits nothing from the client before it", async () => {
  const run = await server.arm("elicitation.approval");
  const [able, unable] = [run.peer("modern", { capabilities: { elicitation: {} } }), run.peer()];
  const answers = [await able.call(), await unable.call(), await able.call()];
  expect(answers.map(({ json }) => json.result?.resultType ?? json.error.code)).toEqual([
    "input_required",
    -32021,
    "input_required",
  ]);
});
