// An effect is a fault only if it changed what the client was given, or when.
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { ERAS, TOOL, until } from "../support/peer.js";
import { always, onCall } from "../support/server.js";

const server = sharedAccount();
const PROGRESS = {
  method: "notifications/progress",
  params: { progressToken: "{{progressToken}}" },
};
const CHANGED = { method: "notifications/tools/list_changed" };

async function expectNoFault(run) {
  expect(await run.calls()).toMatchObject([{ faults: [] }]);
  expect([(await run.facts()).faults, await run.reached()]).toEqual([0, false]);
}

describe.each(ERAS)("on %s", (era) => {
  test.each([
    ["an inject that is held back", { effect: "inject", message: PROGRESS }],
    ["an inject that nobody listens to", { effect: "inject", on: "listen", message: CHANGED }],
    ["a remove of nothing", { effect: "edit", remove: ["/result/nothing"] }],
    ["a set of what is there", { effect: "edit", set: { "/jsonrpc": "2.0" }, status: 200 }],
    [
      "an edit of a request that changes nothing",
      { effect: "edit", on: "request", remove: ["/x"] },
    ],
    ["forget_sessions with no session", { effect: "change", what: "forget_sessions" }],
    ["expire_tokens with no OAuth", { effect: "change", what: "expire_tokens" }],
    ["the removal of an absent tool", { effect: "change", what: "remove_tool", name: "absent" }],
    ["a wait of no time", { effect: "wait", ms: 0 }],
    ["JSON framed as JSON", { effect: "frame", as: "json", chunkBytes: 60_000 }],
  ])("%s is no fault", async (_, effect) => {
    const healthy = await (await server.arm({})).peer(era).call();
    const run = await server.arm(onCall(effect));
    expect((await run.peer(era).call()).text).toBe(healthy.text);
    await expectNoFault(run);
    expect((await server.api.run(run.id)).rules).toEqual([{ matched: 1, fired: 1 }]);
  });

  test.each([
    ["stream.ends_unanswered", { name: "misspelt" }],
    ["stream.truncated:json", { name: "misspelt" }],
    ["errors.malformed_payload:invalid_json", { name: "misspelt" }],
    ["errors.malformed_payload:result_and_error", { name: "misspelt" }],
    ["framing.compressed:false_gzip", { name: "misspelt" }],
    ["result.empty", { arguments: { message: 5 } }],
    ["errors.non_compliant_envelope", { arguments: { message: 5 } }],
  ])("%s lets the error for %j through", async (scenario, params) => {
    const { status, text } = await (await server.arm("baseline")).peer(era).call(params);
    const run = await server.arm(scenario);
    expect(await run.peer(era).call(params)).toMatchObject({ status, text, ending: "clean" });
    await expectNoFault(run);
  });

  test("an edit that is aimed inside an error still applies to one", async () => {
    const run = await server.arm(onCall({ effect: "edit", set: { "/error/code": 1 } }));
    expect((await run.peer(era).call({ name: "misspelt" })).json.error.code).toBe(1);
    expect(await run.calls()).toMatchObject([{ faults: ["edit"] }]);
  });

  test("an effect behind a cut is not listed, and a pause between held-back messages is", async () => {
    const paced = { effect: "inject", message: PROGRESS, intervalMs: 5 };
    const late = { effect: "wait", ms: 5, at: "tail" };
    const run = await server.arm(onCall(paced, { effect: "cut", at: "body" }, late));
    await run.peer(era).call();
    expect(await run.calls()).toMatchObject([{ faults: ["inject", "cut"] }]);
  });

  test("news for a listening stream is the fault of the request that caused it", async () => {
    const news = always("tools/call", { effect: "inject", on: "listen", message: CHANGED });
    const run = await server.arm({ server: { sessions: true }, rules: [news] });
    const peer = run.peer(era);
    await peer.open();
    const stream = peer.listen();
    await until(() => stream.status === 200);
    await peer.call();
    await expect.poll(run.calls).toMatchObject([{ faults: ["inject"], outcome: "result" }]);
    expect(await run.reached()).toBe(true);
    await run.end();
  });
});

test("an injected ping is a request, which a modern stream does not get", async () => {
  const script = onCall({ effect: "inject", message: { method: "ping" } });
  const [ping] = (await (await server.arm(script)).peer("legacy").call()).messages;
  expect(ping).toEqual({ jsonrpc: "2.0", id: expect.any(String), method: "ping" });
  const modern = await server.arm(script);
  expect((await modern.peer().call()).messages).toMatchObject([{ id: 1 }]);
  await expectNoFault(modern);
});

test("a ping that is answered with an error is told from one that is answered", async () => {
  for (const [reply, refusedQuestions] of [
    [{ result: {} }, 0],
    [{ error: { code: -32601, message: "Method not found" } }, 1],
  ]) {
    const run = await server.arm("ask.ping");
    const peer = run.peer("legacy");
    await peer.open();
    const call = peer.beginCall();
    await until(() => call.messages.length > 0);
    await peer.post({ jsonrpc: "2.0", id: call.messages[0].id, ...reply }).done;
    await call.done;
    expect(await run.facts()).toMatchObject({ questions: 1, answers: 1, refusedQuestions });
  }
});

test.each([
  [-32601, "Method not found"],
  [-32602, "Invalid params"],
  [-32603, "Internal error"],
])("an error with the code %i and no message says %j", async (code, message) => {
  const run = await server.arm(onCall({ effect: "error", code }));
  expect((await run.peer().call({ name: TOOL })).json.error).toEqual({ code, message });
});

test("a rule for another method than tools/call can bend its error", async () => {
  const run = await server.arm({
    rules: [always("completion/complete", { effect: "edit", status: 404, set: { "/id": null } })],
  });
  expect(await run.peer("legacy").request("completion/complete")).toMatchObject({
    status: 404,
    json: { id: null, error: { code: -32601 } },
  });
});

test("a tool's own error is no mistake of the client, when its key has run too", async () => {
  const result = { isError: true, content: [] };
  const run = await server.arm({
    server: { tools: [{ name: "order", idempotencyKey: "/arguments/key", result }] },
    rules: [always("tools/call", { effect: "cut", at: "ran" })],
  });
  for (const id of [1, 2])
    await run.peer().call({ name: "order", arguments: { key: "k" } }, { id });
  expect(await run.calls()).toMatchObject(
    [true, false].map((executed) => ({ executed, faults: ["cut"] })),
  );
});
