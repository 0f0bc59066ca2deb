import { beforeAll, expect, test } from "vitest";
import { pause } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer({}, withProbe);
let probe;
let rare;

/** A full record: three odd rows at its far end, and healthy calls after them. */
beforeAll(async () => {
  probe = await probeOf(server);
  rare = await server.arm("errors.tool_error");
  await rare.peer("legacy", { headers: { "user-agent": "rare/1" } }).call();
  await rare.peer("legacy").request("prompts/list");
  await rare.peer("legacy").request("ping");
  await (await server.arm("baseline")).peer().call();
  await probe.multiply(100_000);
});

test("a page of a full record reads about as many rows as it gives, unless its filter is rare", async () => {
  const [{ at }] = await rare.rows();
  const filters = [
    [{}, 100, "few"],
    [{ outcome: "result" }, 100, "few"],
    [{ caller: "wire-test" }, 100, "few"],
    [{ cursor: 50_000 }, 100, "few"],
    [{ run: rare.id }, 3, "few"],
    [{ run: rare.id, outcome: "tool_error" }, 1, "few"],
    [{ outcome: "tool_error" }, 1, "each once"],
    [{ category: "prompts" }, 1, "each once"],
    [{ phase: "discovery" }, 1, "each once"],
    [{ method: "ping" }, 1, "each once"],
    [{ caller: "rare/1" }, 1, "each once"],
    [{ to: at }, 1, "each once"],
    [{ from: "2999-01-01" }, 0, "each once"],
  ];
  for (const [filter, length, read] of filters) {
    await probe.set();
    const page = await server.api.observations(filter);
    const { d1RowsRead } = await probe.set();
    expect([filter, page.length]).toEqual([filter, length]);
    expect(d1RowsRead, JSON.stringify(filter)).toBeLessThan(read === "few" ? 250 : 100_250);
  }
});

test("expiry reads little of a record that has nothing old", async () => {
  await probe.set();
  await server.expire();
  expect((await probe.set()).d1RowsRead).toBeLessThan(20);
});

test("a call and a run's facts ask nothing of D1 or KV", async () => {
  await probe.set({ d1: "down", kv: "down" });
  expect((await rare.peer().call()).status).toBe(200);
  expect((await rare.facts()).calls).toBe(2);
  expect(await probe.set({ d1: "up", kv: "up" })).toMatchObject({ kvReads: 0, kvWrites: [] });
});

test("a healthy call that comes alone costs what docs/performance.md says", async () => {
  await server.api.observations();
  await probe.set();
  for (let count = 0; count < 100; count++) await rare.peer().call();
  await expect.poll(async () => (await probe.storage()).queued).toBe(0);
  const { d1Queries, d1RowsWritten, storageWrites, alarms } = await probe.set();
  expect(d1RowsWritten).toBe(200);
  // Each batch is one alarm, one query and two more statements, one of which deletes its rows.
  expect(storageWrites).toBe(200 + 2 * d1Queries);
  expect(d1Queries).toBeLessThanOrEqual(2 * alarms);
  expect(alarms).toBeLessThan(50);
});

test("any other request costs D1 the same, and nothing while it is open", async () => {
  const run = await server.arm({
    ...onCall({ effect: "wait", ms: 600_000 }),
    server: { sessions: true },
  });
  const client = run.peer("legacy");
  await probe.set();
  await client.open();
  const open = [client.listen(), client.beginCall()];
  await expect
    .poll(async () => (await run.rows()).map(({ outcome }) => outcome).sort())
    .toEqual(["accepted", "pending", "result"]);
  expect(await run.rows({ outcome: "pending", caller: "wire-test" })).toHaveLength(1);
  expect((await probe.set()).d1RowsWritten).toBe(2);

  await run.end();
  await Promise.all(open.map(({ done }) => done));
  expect(await run.rows({ outcome: "pending" })).toEqual([]);
  expect((await probe.set()).d1RowsWritten).toBe(4);
});

test("an export reads no further than its reader has room for", async () => {
  await probe.set();
  const response = await server.fetch("/api/observations/export");
  let rowsRead = 0;
  for (let more = 1; more > 0; rowsRead += more) {
    await pause(1000);
    more = (await probe.set()).d1RowsRead;
  }
  await response.body.cancel();
  expect(rowsRead).toSatisfy((rows) => rows >= 2500 && rows < 60_000);
});

test("the record is the newest 100,000 rows, and exports within 50 queries", async () => {
  await probe.set();
  let [lines, tail] = [0, ""];
  for await (const text of (await server.fetch("/api/observations/export")).body.pipeThrough(
    new TextDecoderStream(),
  )) {
    lines += text.split("\n").length - 1;
    tail = (tail + text).slice(-2000);
  }
  expect([lines, JSON.parse(tail.split("\n").at(-2)).seq]).toEqual([100_000, 105]);
  expect((await probe.set()).d1Queries).toBeLessThanOrEqual(50);

  await probe.multiply(101_500);
  await server.api.observations();
  expect(await probe.storedRows()).toBe(100_000);
});

test("expiry clears a backlog of every account's rows, in at most 50 queries an invocation", async () => {
  await probe.db
    .prepare("update observations set generation = 'an idle account' where seq % 10 = 0")
    .run();
  await probe.set({ clockAheadMs: 7 * 86_400_000 + 60_000 });
  await server.expire();
  expect((await probe.set()).d1Queries).toSatisfy((queries) => queries > 1 && queries <= 50);
  expect(await probe.storedRows()).toBe(0);
});
