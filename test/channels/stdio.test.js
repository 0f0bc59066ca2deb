import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { reportOf, stdioPeer } from "../support/channel-peer.js";
import { ERAS, ids, until } from "../support/peer.js";
import { always, onCall } from "../support/server.js";

const server = sharedAccount();

async function opened(what, era, options) {
  const run = await server.arm(...[what].flat());
  const peer = stdioPeer(run, era, options);
  await peer.open();
  return { run, peer };
}

const pending = (run, count = 1) =>
  until(async () => (await run.rows({ outcome: "pending" })).length === count);

describe.concurrent.each(ERAS)("in the %s era", (era) => {
  test("the record has the process and its messages, with no mistake and nothing of HTTP", async () => {
    const { run, peer } = await opened("baseline", era);
    await peer.call();
    expect([await peer.close(), peer.stderr]).toEqual([0, ""]);
    await until(async () => (await run.rows()).every(({ durationMs }) => durationMs !== null));
    const rows = await run.rows();
    const opening =
      era === "modern" ? ["server/discover"] : ["initialize", "notifications/initialized"];
    expect(rows.map(({ method }) => method)).toEqual([
      "stdio/start",
      ...opening,
      "tools/call",
      "stdio/eof",
    ]);
    for (const row of rows)
      expect(row).toMatchObject({
        httpMethod: "stdio",
        status: null,
        mistakes: [],
        cancelled: false,
      });
    expect(rows.flatMap(({ headers }) => Object.keys(headers))).toEqual([]);
    expect(rows.at(-2)).toMatchObject({
      caller: "wire-test 1.0",
      outcome: "result",
      executed: true,
    });
    expect(await run.facts()).toMatchObject({
      processStarts: 1,
      requests: opening.length + 1,
      hangUps: 0,
    });
  });

  test("calls sent together are numbered in their order, and their lines never mix", async () => {
    const drip = always("tools/call", { effect: "frame", chunkBytes: 50, chunkDelayMs: 1 });
    const { peer } = await opened({ rules: [drip] }, era);
    const responses = await Promise.all(ids(40).map(() => peer.call()));
    expect(responses.map((it) => reportOf(it).invocation)).toEqual(ids(40));
    expect(peer.lines).toHaveLength(41);
    await peer.close();
  });

  test("a slow call holds up no other, and a cancellation stops only its own process's", async () => {
    const slow = { when: { method: "tools/call", times: 2 }, do: [{ effect: "wait", ms: 60_000 }] };
    const { run, peer } = await opened({ rules: [slow] }, era);
    const twin = stdioPeer(run, era);
    await twin.open();
    const requestId = peer.beginCall();
    await pending(run);
    expect(twin.beginCall()).toBe(requestId);
    await pending(run, 2);
    expect(reportOf(await peer.call({ arguments: { message: "other" } })).invocation).toBe(3);

    peer.notify("notifications/cancelled", { requestId });
    await pending(run);
    expect((await run.calls()).map(({ cancelled }) => cancelled)).toEqual([true, false, false]);
    twin.child.kill("SIGKILL");
    await pending(run, 0);
    expect(await run.facts()).toMatchObject({
      hangUps: 1,
      cancelNotices: 1,
      executions: 1,
      mistakes: {},
    });
    await peer.close();
  });

  test("a line that has begun is finished, though its call is cancelled", async () => {
    const { peer } = await opened(onCall({ effect: "wait", at: "body", ms: 1000 }), era);
    const before = peer.bytes.length;
    const requestId = peer.beginCall();
    await until(() => peer.bytes.length > before);
    peer.notify("notifications/cancelled", { requestId });
    peer.send("not JSON");
    await peer.call({ arguments: { message: "next" } });
    expect(peer.messages).toHaveLength(4);
    expect(peer.lines).toHaveLength(4);
    await peer.close();
  });

  test("a question is asked and answered", async () => {
    const { peer } = await opened("elicitation.approval", era, {
      capabilities: { elicitation: {} },
    });
    const answer = { action: "accept", content: { reason: "yes" } };
    let call = peer.beginCall();
    if (era === "modern") {
      const { requestState } = (await peer.responseTo(call)).result;
      call = peer.beginCall({ requestState, inputResponses: { question: answer } });
    } else {
      const { id } = await peer.next(({ method }) => method === "elicitation/create");
      peer.post({ id, result: answer });
    }
    expect((await peer.responseTo(call)).result.content[0].text).toContain("accepted");
    await peer.close();
  });

  test("a change of the tools is announced", async () => {
    const { peer } = await opened("catalog.mutation", era);
    if (era === "modern") {
      peer.begin("subscriptions/listen", { notifications: { toolsListChanged: true } });
      await peer.next(({ method }) => method === "notifications/subscriptions/acknowledged");
    }
    await peer.call();
    await peer.next(({ method }) => method === "notifications/tools/list_changed");
    expect((await peer.request("tools/list")).result.tools.at(-1).name).toBe("added_tool");
    expect(await peer.close()).toBe(0);
  });

  test("a tool's name and header annotations need no headers", async () => {
    const region = { type: "string", "x-mcp-header": "Region" };
    const tools = [{ name: "größe ✓", inputSchema: { type: "object", properties: { region } } }];
    const { peer } = await opened({ server: { tools } }, era);
    expect(await peer.call({ name: "größe ✓", arguments: { region: "eu" } })).toHaveProperty(
      "result",
    );
    await peer.close();
  });

  test("what only HTTP can carry is no fault", async () => {
    const effects = [
      { effect: "edit", status: 500 },
      { effect: "frame", as: "sse", comments: true },
    ];
    const { run, peer } = await opened(onCall(...effects), era);
    expect(reportOf(await peer.call()).invocation).toBe(1);
    expect(await run.reached()).toBe(false);
    await peer.close();
  });
});

describe.concurrent("untidy input", () => {
  test("is refused line by line, and the rest is served", async () => {
    const { run, peer } = await opened("baseline", "modern");
    peer.send("hello");
    peer.send(`"${"x".repeat(3_000_000)}"`);
    const line = { jsonrpc: "2.0", id: "crlf", method: "ping" };
    peer.send(`${JSON.stringify(line)}\r`);
    const message = "a\u2028b\rc";
    expect(reportOf(await peer.call({ arguments: { message } })).message).toBe(message);
    expect(peer.messages.slice(1, 4)).toMatchObject([
      { id: null, error: { code: -32700 } },
      { id: null, error: { data: { reason: "too_large" } } },
      { id: "crlf", result: {} },
    ]);
    expect((await run.facts()).mistakes).toEqual({ not_json_rpc: 1 });
    await peer.close();
  });

  test("a last line with no line feed is answered before the exit", async () => {
    const peer = stdioPeer(await server.arm("baseline"), "legacy");
    await peer.open();
    peer.child.stdin.end('{"jsonrpc":"2.0","id":9,"method":"tools/list"}');
    expect([await peer.exited, peer.messages.at(-1).id]).toEqual([0, 9]);
  });

  test("a call with no initialize before it is an error and a mistake", async () => {
    const run = await server.arm("baseline");
    const peer = stdioPeer(run, "legacy");
    expect((await peer.call()).error.code).toBe(-32600);
    expect(await run.facts()).toMatchObject({ executions: 0, mistakes: { no_initialize: 1 } });
    await peer.close();
  });

  test("the end of the input ends the process, though a call hangs and nobody reads", async () => {
    const run = await server.arm(onCall({ effect: "edit", fields: { big: "{{fill:30000000}}" } }));
    const peer = stdioPeer(run, "modern", { deafTo: "stdout" });
    peer.beginCall();
    peer.beginCall();
    await pending(run, 2);
    peer.child.stdin.end();
    await until(() => !peer.running);
    await pending(run, 0);
    expect((await run.calls()).map(({ outcome }) => outcome)).toEqual(["no_answer", "no_answer"]);
    peer.listen("stdout");
  });
});

test("stubbornness ends by itself", async () => {
  const { peer } = await opened(["stdio.stubborn:ignores_sigterm", { forMs: 300 }], "modern");
  expect(await peer.close()).toBe(0);
});

test("a cut that breaks the connection is a process that dies", async () => {
  const { peer } = await opened("errors.connection_close", "modern");
  peer.beginCall();
  expect(await peer.exited).toBe(1);
});

test("a process effect does nothing over HTTP", async () => {
  const run = await server.arm("stdio.exit:mid_line");
  expect((await run.peer().call()).report.invocation).toBe(1);
  expect(await run.reached()).toBe(false);
});

test("a run with OAuth says that stdio has none", async () => {
  const peer = stdioPeer(await server.arm("oauth.healthy"));
  expect([await peer.exited, peer.lines]).toEqual([2, []]);
  expect(peer.stderr).toMatch(/^Misfire refused this request: This run asks for OAuth.*\n$/);
});
