import { globSync, readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { user } from "../cli/support/command.js";
import { sharedAccount } from "../support/account.js";
import { ERAS, ids, peer } from "../support/peer.js";
import { reportOf } from "../support/sdk-clients.js";
import { onCall, start } from "../support/server.js";

const server = sharedAccount();

const keyed = (name) => ({ name, idempotencyKey: "/arguments/key" });
const SHOP = { tools: [keyed("order"), keyed("refund")] };
const params = (key, more) => ({ name: "order", arguments: { key, ...more } });
const numberOf = ({ json }) => reportOf(json.result).invocation;

describe.each(ERAS)("for a %s client", (era) => {
  test("a key runs once for each tool, and a call with none always runs", async () => {
    const run = await server.arm({ server: SHOP });
    const client = run.peer(era);
    const first = await client.call(params("a", { message: "one" }));
    const again = await client.call(params("a", { message: "two" }));
    expect(again.json.result).toEqual(first.json.result);

    const numbers = [];
    for (const key of ["b", undefined, undefined, "", null, "b"]) {
      numbers.push(numberOf(await client.call(params(key))));
    }
    expect(numbers).toEqual([3, 4, 5, 6, 7, 3]);
    await client.call({ ...params("a"), name: "refund" });
    expect(await run.facts()).toMatchObject({ calls: 9, executions: 7 });
  });

  test("a resend with the same key gets the answer that was lost", async () => {
    const result = { content: [{ type: "text", text: "order {{invocation}}" }] };
    const run = await server.arm({
      server: { tools: [{ ...keyed("order"), result }] },
      ...onCall({ effect: "reply", status: 502, execute: true }),
    });
    const client = run.peer(era);
    await client.call(params("a"));
    expect((await client.call(params("a"))).json.result.content[0].text).toBe("order 1");
    expect(await run.facts()).toMatchObject({ executions: 1, repeatedExecutions: 0 });
  });

  test("of two calls that are asking at once, one runs, and a declined one spends nothing", async () => {
    const ask = { kind: "form", message: "Why?" };
    const run = await server.arm({ server: { ...SHOP, ask, sessions: true } });
    const client = run.peer(era, { capabilities: { elicitation: {} } });
    await client.open();
    const declined = await client.callAndAnswer(() => ({ action: "decline" }), params("a"));
    expect(declined.final.messages.at(-1).result.isError).toBe(true);

    const accept = { action: "accept", content: { reason: "Because" } };
    let inner;
    const outer = await client.callAndAnswer(async () => {
      inner = await client.callAndAnswer(() => accept, params("a"));
      return accept;
    }, params("a"));
    const [late, early] = [outer, inner].map(({ final }) => final.messages.at(-1).result);
    expect(late).toEqual(early);
    expect((await client.call(params("a"))).json.result).toEqual(early);
    expect((await run.facts()).executions).toBe(2);
  });
});

test("of twenty calls at once with one key, one runs", async () => {
  const run = await server.arm({ server: SHOP });
  const calls = await Promise.all(ids(20).map(() => run.peer().call(params(7))));
  expect(new Set(calls.map(numberOf)).size).toBe(1);
  expect(await run.facts()).toMatchObject({ calls: 20, executions: 1 });
});

test("a run remembers its latest 1,000 keys", async () => {
  const client = (await server.arm({ server: SHOP })).peer("legacy", { revision: "2025-03-26" });
  const call = (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params: params(id) });
  await client.call(params("oldest"));
  await client.call(params("second"));
  for (const part of Map.groupBy(ids(999), (id) => id % 10).values()) {
    expect((await client.post(part.map(call)).done).status).toBe(200);
  }
  expect(numberOf(await client.call(params("second")))).toBe(2);
  expect(numberOf(await client.call(params("oldest")))).toBe(1003);
});

test("a key outlasts a restart, and is nowhere on the disk", async () => {
  const data = user().path("data");
  const first = await start({ data });
  const { id, url } = await first.arm({ server: SHOP });
  const before = await peer(url).call(params("key-of-the-order"));
  await first.stop();

  const files = globSync(`${data}/**`).filter((file) => statSync(file).isFile());
  const holding = (text) => files.filter((file) => readFileSync(file).includes(text));
  expect(holding(id)).not.toEqual([]);
  expect(holding("key-of-the-order")).toEqual([]);

  const second = await start({ data });
  try {
    const after = await peer((await second.api.run(id)).url).call(params("key-of-the-order"));
    expect(after.json.result).toEqual(before.json.result);
    expect((await second.api.run(id)).facts).toMatchObject({ calls: 2, executions: 1 });
  } finally {
    await second.stop();
  }
});
