import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { ids } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer({}, withProbe);
let probe;

beforeAll(async () => {
  probe = await probeOf(server);
});
afterEach(() => probe.set({ d1: "up", unwritable: null }));

test.each([
  ["as JSON", "baseline", {}, "result"],
  ["as a stream", onCall({ effect: "frame", comments: true }), {}, "result"],
  ["with a refusal", "baseline", { origin: "https://foreign.example" }, "refused"],
])("a call that is answered %s has its row after a reset", async (_, what, headers, outcome) => {
  const run = await server.arm(what);
  await run.peer("modern", { headers }).call();
  await probe.storage({ reset: true });
  expect(await run.calls()).toMatchObject([{ outcome }]);
  expect(await run.facts()).toMatchObject({ calls: 1 });
});

describe.each([
  ["its counters", (run) => `${run.id}:state`],
  ["its row", () => "insert into outbox"],
])("when %s cannot be written", (_, unwritable) => {
  const streamed = {
    rules: [{ when: { method: "*", times: "always" }, do: [{ effect: "frame", as: "sse" }] }],
  };

  test("the refusal names the storage", async () => {
    const run = await server.arm("baseline");
    await probe.set({ unwritable: unwritable(run) });
    const { status, headers } = await run.peer().call();
    expect([status, headers["misfire-refused"]]).toEqual([503, "storage_unavailable"]);
  });

  test.each([
    ["plain", "baseline"],
    ["streamed", streamed],
  ])("a %s call is not given its result, and the next one works", async (_, what) => {
    const run = await server.arm(what);
    await probe.set({ unwritable: unwritable(run) });
    expect((await run.peer().call()).text).not.toContain("invocation");
    await probe.set({ unwritable: null });
    expect((await run.peer().call({}, { id: "next" })).report.invocation).toBe(2);
    const results = await run.rows({ outcome: "result" });
    expect(results.map(({ rpcId }) => rpcId)).toEqual(["next"]);
    expect(await run.rows({ outcome: "pending" })).toEqual([]);
    expect((await run.facts()).openStreams).toBe(0);
  });
});

test("a backlog of large rows arrives whole, and numbering goes on after it", async () => {
  const run = await server.arm("baseline");
  const long = "\u0001".repeat(256);
  const clientInfo = { name: long, version: long };
  const params = { protocolVersion: long, capabilities: {}, clientInfo, name: long };
  const open = (id) => run.peer("legacy").request("initialize", params, { id: id + long });
  await probe.set({ d1: "down" });
  for (const round of ids(3)) await Promise.all(ids(100).map((id) => open(`${round}.${id}`)));
  await probe.storage({ reset: true });
  await run.peer().call();

  await probe.set({ d1: "up" });
  const rows = await run.rows();
  expect(JSON.stringify(rows).length).toBeGreaterThan(2 * 2 ** 20);
  expect(new Set(rows.map(({ rpcId }) => rpcId)).size).toBe(301);
  expect(rows.map(({ seq }) => seq - rows[0].seq + 1)).toEqual(ids(301));
});
