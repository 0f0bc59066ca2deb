import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { discover } from "../support/oauth.js";
import { ids, pause, peer, until } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer({}, withProbe);
const DAY_MS = 86_400_000;
let probe;

beforeAll(async () => {
  probe = await probeOf(server);
});
afterEach(() => probe.set({ d1: "up", kv: "up" }));

async function savedInKv() {
  const kv = await server.miniflare.getKVNamespace("CONFIG");
  return (await Promise.all((await kv.list()).keys.map(({ name }) => kv.get(name)))).join();
}

describe.each(["down", "deaf"])("while a store is %s", (state) => {
  test("D1: answers are unchanged, reads say 503, and afterwards every row arrives once, unasked", async () => {
    const answers = async (run) => {
      const texts = [];
      for (const id of ids(30)) texts.push((await run.peer().call({}, { id })).text);
      return texts;
    };
    const arm = () => server.arm("errors.tool_error", { onInvocation: 7 });
    const expected = await answers(await arm());

    await probe.set({ d1: state });
    const run = await arm();
    expect(await answers(run)).toEqual(expected);
    expect(await run.facts()).toMatchObject({ calls: 30, faults: 1 });
    for (const path of ["/api/observations", "/api/observations/export"]) {
      const read = await server.fetch(path);
      expect([read.status, (await read.json()).error.code]).toEqual([503, "storage_unavailable"]);
    }
    await pause(700);
    await probe.evict();

    await probe.set({ d1: "up" });
    await expect.poll(async () => (await probe.storage()).queued).toBe(0);
    const { results } = await probe.db
      .prepare("select rpc_id from observations where run_id = ? order by seq")
      .bind(run.id)
      .all();
    expect(results.map(({ rpc_id }) => Number(rpc_id))).toEqual(ids(30));
  });

  test("KV: a save applies at once, outlasts an eviction, and reaches KV afterwards", async () => {
    await probe.set({ kv: state });
    const script = onCall({ effect: "error", message: `saved while ${state}` });
    await server.api.request("PUT", "/api/scripts/mine", script);
    const { url } = await server.api.use({ scenario: "custom.mine" });
    await until(async () => (await probe.set()).kvWrites.length > 0);
    await probe.evict();
    expect((await peer(url).call()).json.error.message).toBe(`saved while ${state}`);
    expect((await server.api.request("GET", "/api/scripts/mine")).script).toEqual(script);

    await probe.set({ kv: "up" });
    await expect
      .poll(async () => (await savedInKv()).split(`saved while ${state}`).length - 1)
      .toBe(2);
  });
});

test("a burst of saves writes a KV key at most once a second, and ends on the last", async () => {
  await probe.set();
  for (const code of ids(25)) {
    await server.api.use({ scenario: "errors.jsonrpc_error", params: { code } });
    await pause(100);
  }
  await expect.poll(savedInKv).toContain('"code":25');
  const times = (await probe.set()).kvWrites
    .filter(({ key }) => key.endsWith(":scenario"))
    .map(({ at }) => at);
  expect(times.length).toBeGreaterThan(1);
  expect(Math.min(...times.slice(1).map((at, index) => at - times[index]))).toBeGreaterThanOrEqual(
    1000,
  );
});

test("eviction of the Durable Object between any two requests changes nothing that a client sees", async () => {
  const script = {
    server: { sessions: true, oauth: {} },
    rules: [
      {
        when: { method: "tools/call", nth: 2 },
        do: [{ effect: "change", what: "add_tool", name: "added" }],
      },
      {
        when: { method: "tools/call", nth: 3 },
        do: [{ effect: "ask", question: { kind: "state" } }],
      },
      {
        when: { method: "tools/call", nth: 4, forMs: 600_000 },
        do: [{ effect: "reply", status: 429 }],
      },
      { when: { method: "ping", times: "always", chance: 0.5 }, do: [{ effect: "error" }] },
      { when: { method: "prompts/list" }, do: [{ effect: "change", what: "forget_sessions" }] },
    ],
  };
  async function transcript(between) {
    const run = await server.arm(script);
    const oauth = await discover(run.url);
    const tokens = await oauth.signIn();
    await between();
    const headers = { authorization: `Bearer ${(await oauth.refresh(tokens)).body.access_token}` };
    const [legacy, modern] = [run.peer("legacy", { headers }), run.peer("modern", { headers })];
    let requestState;
    const steps = [
      legacy.open,
      () => legacy.notify("notifications/initialized"),
      legacy.call,
      legacy.call,
      () => legacy.request("tools/list"),
      modern.call,
      () => modern.call({ requestState }),
      legacy.call,
      legacy.call,
      ...Array(4).fill(() => legacy.request("ping")),
      () => modern.request("prompts/list"),
      () => legacy.request("ping"),
    ];
    const seen = [];
    for (const step of steps) {
      await between();
      const { status, text, json } = await step();
      requestState = json?.result?.requestState;
      seen.push([status, text.replace(requestState, "")]);
    }
    const { retryGapsMs, ...facts } = await run.facts();
    const rows = await run.rows();
    return { seen, facts, rows: rows.map(({ seq, outcome }) => [seq - rows[0].seq, outcome]) };
  }

  const expected = await transcript(() => {});
  expect(expected.seen.map(([status]) => status)).toEqual([
    200, 202, 200, 200, 200, 200, 200, 429, 429, 200, 200, 200, 200, 200, 404,
  ]);
  await probe.set();
  expect(await transcript(probe.evict)).toEqual(expected);
  expect((await probe.set()).starts).toBeGreaterThanOrEqual(15);
});

test("a reset under a call is a marked refusal, and the call's row and number are kept", async () => {
  const run = await server.arm(onCall({ effect: "wait", ms: 600_000 }));
  const waiting = run.peer().call();
  await expect.poll(run.calls).toMatchObject([{ outcome: "pending" }]);
  await probe.storage({ reset: true });
  expect(await waiting).toMatchObject({
    status: 503,
    headers: { "misfire-refused": "interrupted", "retry-after": "1" },
  });
  expect((await run.peer().call()).report.invocation).toBe(2);
  expect(await run.calls()).toMatchObject([{ outcome: "no_answer" }, { outcome: "result" }]);
  expect((await run.facts()).inexact).toContain("repeatedExecutions");
});

test("the live feed outlasts an eviction", async () => {
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/api/observations/live`, {
    headers: { authorization: `Bearer ${server.token}` },
  });
  const outcomes = [];
  socket.onmessage = ({ data }) => outcomes.push(JSON.parse(data).outcome);
  await until(() => socket.readyState === WebSocket.OPEN);
  const run = await server.arm("baseline");
  await probe.evict();
  await run.peer().call();
  await expect.poll(() => outcomes).toEqual(["pending", "result"]);
  socket.close();
});

// It moves the clock for good, so it comes last.
test("an idle account's runs expire by its alarm, and the next request starts a new one from KV", async () => {
  const current = await server.api.use({
    scenario: "errors.tool_error",
    params: { errorMessage: "from KV" },
  });
  const isolated = await server.arm("session.healthy");
  await isolated.peer("legacy").open();
  await peer(current.url).call();
  await expect.poll(savedInKv).toContain("from KV");

  await probe.set({ clockAheadMs: DAY_MS });
  const { keys, alarmAt } = await probe.storage({ ring: true });
  expect(keys.filter((key) => key.includes(":pending:"))).toEqual([]);
  expect(alarmAt - Date.now()).toSatisfy((ms) => ms > 6.9 * DAY_MS && ms <= 7 * DAY_MS);

  await probe.set({ clockAheadMs: 7 * DAY_MS + 60_000 });
  expect(
    (await probe.storage({ ring: true })).keys.filter(
      (key) => key.includes(isolated.id) || key.includes(current.id),
    ),
  ).toEqual([]);
  expect(await isolated.peer().call()).toMatchObject({ status: 410 });

  await probe.set({ kv: "down" });
  expect(await peer(current.url).call()).toMatchObject({
    status: 503,
    headers: { "misfire-refused": "storage_unavailable" },
  });
  await probe.set({ kv: "up" });
  expect((await peer(current.url).call()).report).toMatchObject({
    errorMessage: "from KV",
    invocation: 1,
  });
  expect((await server.api.request("GET", "/api/runs")).runs).toHaveLength(1);
});
