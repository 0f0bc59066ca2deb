import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storedBytes } from "../support/files.js";
import { ERAS, pause, TOOL, until } from "../support/peer.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer();
const DAY_MS = 86_400_000;

test("a row has every field, and only what may be kept", async () => {
  const run = await server.arm("errors.tool_error");
  await run
    .peer("modern", { headers: { "user-agent": "agent/1", "x-custom": "private" } })
    .call({ arguments: { message: "private" } });
  expect(await run.rows()).toEqual([
    {
      id: expect.any(String),
      runId: run.id,
      seq: expect.any(Number),
      at: expect.stringMatching(/^\d{4}-.*Z$/),
      email: "owner",
      caller: "wire-test 1.0",
      scenario: "errors.tool_error",
      httpMethod: "POST",
      method: "tools/call",
      name: TOOL,
      rpcId: 1,
      revision: "2026-07-28",
      phase: "tool_execution",
      category: "tools",
      headers: {
        accept: "application/json, text/event-stream",
        connection: "[redacted]",
        "content-length": expect.stringMatching(/^\d+$/),
        "content-type": "application/json",
        host: new URL(server.url).host,
        "mcp-method": "[redacted]",
        "mcp-name": "[redacted]",
        "mcp-protocol-version": "2026-07-28",
        "user-agent": "agent/1",
        "x-custom": "[redacted]",
      },
      params: { name: TOOL },
      status: 200,
      outcome: "tool_error",
      errorCode: null,
      faults: ["edit"],
      durationMs: expect.any(Number),
      cancelled: false,
      executed: true,
      retryOf: null,
      retryGapMs: null,
      mistakes: [],
      markers: [],
    },
  ]);
});

test.each([
  ["session.healthy", "wire-test 1.0"],
  ["baseline", "agent/1"],
])("in %s, a legacy request has the name that its client declared", async (scenario, shared) => {
  const run = await server.arm(scenario);
  const options = { headers: { "user-agent": "agent/1" }, capabilities: { roots: {} } };
  const peer = run.peer("legacy", options);
  await peer.open();
  await peer.call();
  peer.http("GET");
  const [opening] = await run.rows();
  expect(opening.params).toEqual({
    protocolVersion: "2025-11-25",
    clientInfo: { name: "wire-test", version: "1.0" },
  });
  await expect.poll(() => run.rows({ caller: "wire-test" })).toHaveLength(3);
  expect(await run.rows({ method: "GET" })).toMatchObject([{ httpMethod: "GET" }]);

  // Once two clients have one user agent, only a session tells whose a request is.
  const clientInfo = { name: "other", version: "2" };
  await run
    .peer("legacy", options)
    .request("initialize", { ...opening.params, capabilities: {}, clientInfo });
  await peer.call();
  expect((await run.calls()).at(-1).caller).toBe(shared);
  await run.end();
});

test("a marker in arguments, answers and headers is in no stored byte", async () => {
  const secret = "PLANTED-7f3a9c";
  const control = "RECORDED-51b2e8";
  const run = await server.arm({
    server: { sessions: true, ask: { kind: "form", message: "Why?" } },
    rules: [
      { when: { method: "tools/call", times: "always" }, do: [{ effect: "frame", as: "sse" }] },
    ],
  });
  const headers = {
    authorization: `Bearer ${secret}`,
    cookie: `a=${secret}`,
    "x-api-key": secret,
    referer: run.url,
    "user-agent": control,
  };
  for (const era of ERAS) {
    const peer = run.peer(era, { headers, capabilities: { elicitation: {} } });
    await peer.open();
    const answer = () => ({ action: "accept", content: { reason: secret } });
    const { final } = await peer.callAndAnswer(answer, {
      arguments: { message: secret },
      _meta: { note: secret },
    });
    expect(final.report).toMatchObject({ message: secret, approvalReason: secret });
    await peer.request("tool/call", { name: TOOL, arguments: { secret } });
    await peer.post(`{"unfinished": "${secret}`).done;
  }
  expect((await run.rows()).length).toBe(10);

  const stored = storedBytes(join(server.data, "state"));
  expect(stored.includes(control)).toBe(true);
  const { token, apiToken } = await server.api.me();
  for (const text of [secret, run.url.split("/").at(-1), token, apiToken, server.token]) {
    for (const encoding of ["utf8", "utf16le"])
      expect(stored.includes(text, 0, encoding)).toBe(false);
  }
});

test("nothing that a client sends makes a row large", async () => {
  const run = await server.arm("baseline");
  const long = "\u0001é".repeat(20_000);
  const headers = Object.fromEntries(
    Array.from({ length: 60 }, (_, i) => [`x-${i}-${"n".repeat(400)}`, "v"]),
  );
  const peer = run.peer("legacy", { headers: { ...headers, "user-agent": "u".repeat(5000) } });
  await peer.request(long, { name: long, other: long }, { id: long });
  await peer.request("initialize", {
    protocolVersion: long,
    capabilities: {},
    clientInfo: { name: long, version: long, title: long },
  });
  await peer.request("prompts/get", { name: `nul\0${"🔥".repeat(200)}` });
  const rows = await run.rows();
  expect(rows.map((row) => JSON.stringify(row).length < 10_000)).toEqual([true, true, true]);
  expect(rows[0]).toMatchObject({
    method: long.slice(0, 256),
    rpcId: long.slice(0, 256),
    params: null,
  });
  expect(rows[2].name).toBe(`nul\uFFFD${"🔥".repeat(126)}`);
});

describe("facts and story", () => {
  test("a retry is the same request again, whatever its id, _meta and order of keys", async () => {
    const run = await server.arm(onCall({ effect: "cut", at: "headers", how: "end" }));
    const peer = run.peer();
    await peer.call({ arguments: { a: 1, b: 2 } });
    await peer.call({ arguments: { a: 1, b: 3 } });
    expect((await run.facts()).retries).toBe(0);
    await pause(150);
    await peer.call({ arguments: { b: 2, a: 1 }, _meta: { progressToken: 1 } });
    await peer.call({ arguments: { a: 1, b: 2 } });
    const facts = await run.facts();
    expect(facts).toMatchObject({
      requests: 4,
      faults: 1,
      calls: 4,
      executions: 4,
      retries: 1,
      repeatedExecutions: 1,
      honouredRetryAfter: null,
    });
    expect(facts.retryGapsMs).toEqual([expect.toSatisfy((gap) => gap >= 145)]);
    expect(await run.story()).toMatch(/4 tool calls.*retried once.*already run, once/);
  });

  test.each([
    [0, false, /came back before Retry-After/],
    [1050, true, /came after Retry-After had passed/],
  ])(
    "a retry after %i ms of a one-second Retry-After",
    async (ms, honouredRetryAfter, sentence) => {
      const run = await server.arm(
        onCall({ effect: "reply", status: 429, headers: { "retry-after": "1" } }),
      );
      await run.peer().call();
      await pause(ms);
      await run.peer().call();
      expect(await run.facts()).toMatchObject({ honouredRetryAfter, repeatedExecutions: 0 });
      expect(await run.story()).toMatch(sentence);
    },
  );
});

describe("reading the record", () => {
  test("each filter narrows it, and cursors walk it without a gap", async () => {
    const run = await server.arm("errors.jsonrpc_error");
    const peer = run.peer("modern");
    await peer.open();
    await peer.call();
    await pause(5);
    await peer.request("prompts/list");
    await run
      .peer("legacy", { headers: { "user-agent": "it's 100%" } })
      .request("resources/read", { uri: "test://resources/valid" });
    const all = await run.rows();
    const picks = async (filter) =>
      (await run.rows(filter)).map(({ seq }) => all.findIndex((row) => row.seq === seq));

    expect(await picks({ category: "prompts" })).toEqual([2]);
    expect(await picks({ phase: "server_discover" })).toEqual([0]);
    expect(await picks({ outcome: "rpc_error" })).toEqual([1]);
    expect(await picks({ method: "resources/read" })).toEqual([3]);
    expect(await picks({ caller: "it's 100%" })).toEqual([3]);
    expect(await picks({ caller: "wire-test" })).toEqual([0, 1, 2]);
    expect(await picks({ caller: "%" })).toEqual([]);
    expect(await picks({ from: all[2].at })).toEqual([2, 3]);
    expect(await picks({ to: all[1].at })).toEqual([0, 1]);
    expect(await picks({ from: all[0].at.slice(0, 10), to: all[3].at.slice(0, 10) })).toEqual([
      0, 1, 2, 3,
    ]);

    const first = await server.api.request("GET", `/api/observations?run=${run.id}&limit=2`);
    const second = await server.api.request(
      "GET",
      `/api/observations?run=${run.id}&limit=2&cursor=${first.nextCursor}`,
    );
    expect([...first.observations, ...second.observations]).toEqual(all.toReversed());
    expect(second.nextCursor).toBeNull();

    await run.peer("legacy", { headers: { "user-agent": "it's Pro 2.0" } }).request("ping");
    expect((await run.rows({ caller: "it's" })).map(({ caller }) => caller)).toEqual(["it's 100%"]);
  });

  test("an export has the same rows, and a client's formula stays text in CSV", async () => {
    const run = await server.arm("baseline");
    await run
      .peer("legacy", { headers: { "user-agent": '=HYPERLINK("x","y")' } })
      .request("@sum\nnext", {}, { id: -1 });
    const exported = async (format) =>
      (await server.fetch(`/api/observations/export?run=${run.id}&format=${format}`)).text();
    expect([JSON.parse(await exported("jsonl"))]).toEqual(await run.rows());
    const csv = await exported("csv");
    expect(csv).toMatch(
      /^id,runId,seq,at,email,caller,scenario,httpMethod,method,name,rpcId,.*,cancelled,executed,retryOf,retryGapMs,mistakes,markers\r\n/,
    );
    expect(csv).toContain(`,"'=HYPERLINK(""x"",""y"")",baseline,POST,"'@sum\nnext",,-1,`);
  });

  test("CSV has a client's control characters as escapes", async () => {
    const run = await server.arm("baseline");
    await run.peer("legacy").call({ name: "a\u001b[2J\u009b\u0007b" });
    const csv = await (
      await server.fetch(`/api/observations/export?run=${run.id}&format=csv`)
    ).text();
    expect(csv).toContain(",a\\u001b[2J\\u009b\\u0007b,");
    expect(csv.replaceAll("\r\n", "")).not.toMatch(/\p{Cc}/u);
  });

  test("the live feed has a row on arrival, and again when it settles", async () => {
    const socket = new WebSocket(`${server.url.replace("http", "ws")}/api/observations/live`, {
      headers: { authorization: `Bearer ${server.token}` },
    });
    const seen = [];
    socket.onmessage = ({ data }) => seen.push(JSON.parse(data));
    await until(() => socket.readyState === WebSocket.OPEN);
    const run = await server.arm("baseline");
    await run.peer().call();
    const [row] = await run.rows();
    await expect
      .poll(() => seen.filter(({ runId }) => runId === run.id))
      .toEqual([
        { ...row, status: null, outcome: "pending", durationMs: null, executed: false },
        row,
      ]);
    socket.close();
    await until(() => socket.readyState === WebSocket.CLOSED);
  });

  test("rows older than seven days are hidden at once, and deleted by the cron trigger", async () => {
    const run = await server.arm("baseline");
    await run.peer().call();
    await run.peer().call();
    const [old, recent] = await run.rows();
    const db = await server.miniflare.getD1Database("DB");
    const age = (row, ms) =>
      db
        .prepare("update observations set at = ? where seq <= ?")
        .bind(Date.now() - ms, row.seq)
        .run();
    const stored = () =>
      db.prepare("select count(*) as n from observations where run_id = ?").bind(run.id).first("n");
    // A row ages with all that came before it.
    await age(recent, 7 * DAY_MS - 600_000);
    await age(old, 7 * DAY_MS + 1000);
    expect(await run.rows()).toMatchObject([{ seq: recent.seq }]);
    expect(await stored()).toBe(2);
    await server.expire();
    expect(await stored()).toBe(1);
  });

  test("clearing empties it, an open request included, and leaves the counters", async () => {
    const run = await server.arm(onCall({ effect: "wait", ms: 60_000 }));
    const open = run.peer().beginCall();
    await until(async () => (await run.rows()).length === 1);
    expect((await server.fetch("/api/observations", { method: "DELETE" })).status).toBe(204);
    open.close();
    await until(async () => (await run.facts()).cancelled);
    expect(await server.api.observations()).toEqual([]);
    const db = await server.miniflare.getD1Database("DB");
    expect(await db.prepare("select count(*) as n from observations").first("n")).toBe(0);
    expect((await run.peer().call()).report.invocation).toBe(2);
    expect(await server.api.observations()).toHaveLength(1);
  });
});
