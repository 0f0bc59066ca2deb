import { afterEach, beforeAll, expect, test } from "vitest";
import { ids, until } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer({}, withProbe);
let probe;

beforeAll(async () => {
  probe = await probeOf(server);
});
afterEach(() => probe.set({ d1: "up", commitsLateMs: 0, unwritable: null }));

test.each([
  ["as JSON", "baseline", {}, "result"],
  ["as a stream", onCall({ effect: "frame", comments: true }), {}, "result"],
  ["with a refusal", "baseline", { origin: "https://foreign.example" }, "refused"],
])(
  "a call that is answered %s has its row, however late the commit",
  async (_, what, headers, outcome) => {
    const run = await server.arm(what);
    await probe.set({ commitsLateMs: 2000 });
    await run.peer("modern", { headers }).call();
    await probe.storage({ reset: true });
    expect(await run.calls()).toMatchObject([{ outcome }]);
    expect(await run.facts()).toMatchObject({ calls: 1 });
  },
);

test("a read does not miss a row that is waiting for its commit", async () => {
  const run = await server.arm("baseline");
  await probe.set({ commitsLateMs: 2000 });
  const call = run.peer().call();
  await until(async () => (await run.facts()).executions === 1);
  expect(await run.calls()).toMatchObject([{ outcome: "result" }]);
  await call;
});

test("a call whose counters cannot be written is not given its result, and keeps its row", async () => {
  const run = await server.arm("baseline");
  await probe.set({ commitsLateMs: 2000, unwritable: `${run.id}:state` });
  const call = run.peer().call();
  // A read brings the write forward, so it fails in another request than the call's own.
  await until(async () => (await server.fetch(`/api/runs/${run.id}`)).status === 500);
  expect((await call).status).toBe(500);
  expect(await run.calls()).toHaveLength(1);
});

test("calls that end together share their writes", async () => {
  const run = await server.arm("baseline");
  await probe.set({ commitsLateMs: 500 });
  await Promise.all(ids(100).map((id) => run.peer().call({}, { id })));
  expect(new Set((await run.calls()).map(({ rpcId }) => rpcId))).toEqual(new Set(ids(100)));
  expect((await probe.set()).storageWrites).toBeLessThan(100);
});

test("a backlog of large rows arrives whole, and numbering goes on after it", async () => {
  const run = await server.arm("baseline");
  const long = "\u0001".repeat(256);
  const clientInfo = { name: long, version: long };
  const params = { protocolVersion: long, capabilities: {}, clientInfo, name: long };
  const open = (id) => run.peer("legacy").request("initialize", params, { id: id + long });
  await probe.set({ d1: "down", commitsLateMs: 50 });
  for (const round of ids(3)) await Promise.all(ids(100).map((id) => open(`${round}.${id}`)));
  await probe.storage({ reset: true });
  await run.peer().call();

  await probe.set({ d1: "up" });
  const rows = await run.rows();
  expect(JSON.stringify(rows).length).toBeGreaterThan(2 * 2 ** 20);
  expect(new Set(rows.map(({ rpcId }) => rpcId)).size).toBe(301);
  expect(rows.map(({ seq }) => seq - rows[0].seq + 1)).toEqual(ids(301));
});

test("a row in storage from before parcels arrives too", async () => {
  const run = await server.arm("baseline");
  await run.peer().call();
  const [{ id, email, at, ...first }] = await run.rows();
  const row = { ...first, at: Date.parse(at), seq: first.seq + 1, rpcId: "on its own" };
  const marks = (await probe.storage()).keys.find((key) => key.includes(":marks:"));
  const key = marks.replace("marks:", `settled:${String(row.seq).padStart(12, "0")}`);
  await probe.storage({ put: { [key]: row } });
  await probe.evict();
  await run.peer().call({}, { id: "next" });
  expect(await run.rows()).toMatchObject([
    first,
    { ...row, at },
    { seq: row.seq + 1, rpcId: "next" },
  ]);
});
