// An upstream's own failure is a refusal, and never a fault.
import { globSync, readFileSync, statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { user } from "../cli/support/command.js";
import { ERAS, until } from "../support/peer.js";
import { start } from "../support/server.js";
import { fixture, inFrontOf, shopAt, textOf } from "./support.js";

const order = (item, steps = 0) => ({
  name: "order",
  arguments: { item, steps },
  _meta: { progressToken: 1 },
});
const refusalOf = ({ status, headers, json }) => [
  status,
  headers["misfire-refused"],
  json.error.message,
];
const outcomesOf = async (run) =>
  (await run.calls()).map(({ outcome, faults, executed }) => [outcome, faults, executed]);

test.each([
  [
    fixture("flawed.js", "does-not-start"),
    /flawed.js does-not-start" did not start. The process exited with 1, and said: Error: No database/,
  ],
  [
    ["no-such-program", "--token", "hunter22"],
    /"no-such-program --token <token>" did not start. Cannot start "no-such-program"/,
  ],
])("%j does not start", async (command, message) => {
  const run = await (await inFrontOf({ command })).arm("errors.tool_error");
  expect(refusalOf(await run.peer().call(order("tea")))).toEqual([
    502,
    "upstream_failed",
    expect.stringMatching(message),
  ]);
  expect(await outcomesOf(run)).toEqual([["refused", [], false]]);
});

test.each(["dies-of-unknown", "ignores-unknown"])(
  "a legacy server that %s methods still works",
  async (defect) => {
    const server = await inFrontOf(
      { command: fixture("flawed.js", defect) },
      { upstreamTimeout: 3 },
    );
    const { json } = await (await server.arm("baseline"))
      .peer()
      .call({ name: "add", arguments: { a: 1, b: 1 } });
    expect(textOf(json.result)).toBe("2");
  },
);

test("a command that dies is started again, and one that is silent times out", async () => {
  const server = await inFrontOf(
    { command: fixture("shop.js", "stdio", "legacy") },
    { upstreamTimeout: 4 },
  );
  const run = await server.arm("baseline");
  const peer = run.peer();
  const pid = async () => (await peer.call({ name: "state" })).report.pid;
  const first = await pid();
  expect(refusalOf(await peer.call(order("poison")))).toEqual([
    502,
    "upstream_failed",
    expect.stringMatching(/shop.js stdio legacy" failed. The process exited with 3/),
  ]);
  expect(await pid()).not.toBe(first);

  const begun = await peer.call(order("poison", 1));
  expect([begun.ending, begun.messages.length, begun.json.error.data.reason]).toEqual([
    "clean",
    2,
    "upstream_failed",
  ]);
  expect(refusalOf(await peer.call(order("never")))).toEqual([
    504,
    "upstream_timeout",
    expect.stringMatching(/gave no answer in 4 s/),
  ]);
  expect((await outcomesOf(run)).filter(([outcome]) => outcome !== "result")).toEqual(
    Array(3).fill(["refused", [], true]),
  );
  expect((await peer.call({ name: "state" })).report.cancelled).toBe(1);
});

test.each(ERAS)("a %s server at a URL dies, is away, and comes back", async (era) => {
  const shop = await shopAt(era);
  const run = await (await inFrontOf(shop.url)).arm("baseline");
  const peer = run.peer();
  expect((await peer.call(order("poison"))).status).toBe(502);
  const { origin, port } = new URL(shop.url);
  expect(refusalOf(await peer.call(order("tea")))).toEqual([
    502,
    "upstream_failed",
    expect.stringContaining(`${origin} cannot be reached`),
  ]);
  const second = await shopAt(era, { port });
  expect((await peer.call(order("jam"))).status).toBe(200);
  await second.stop();
  onTestFinished((await shopAt(era, { port })).stop);
  expect((await peer.call({ name: "state" })).report.orders).toEqual([]);
  expect((await outcomesOf(run)).map(([, , executed]) => executed)).toEqual([
    true,
    false,
    true,
    true,
  ]);
});

test("calls that come together after a legacy server's restart each run once", async () => {
  const shop = await shopAt("legacy");
  const run = await (await inFrontOf(shop.url)).arm("baseline");
  const peer = run.peer();
  await peer.call({ name: "state" });
  await shop.stop();
  onTestFinished((await shopAt("legacy", { port: new URL(shop.url).port })).stop);
  const items = [..."abcdefgh"];
  const calls = await Promise.all(items.map((item) => peer.call(order(item))));
  expect(calls.map(({ status }) => status)).toEqual(items.map(() => 200));
  expect((await peer.call({ name: "state" })).report.orders.sort()).toEqual(items);
});

test("a method that a server lacks, or a call that it turns away, ends no other call", async () => {
  const shop = await shopAt("modern", { env: { SHOP_BARE: "1" } });
  onTestFinished(shop.stop);
  const peer = (await (await inFrontOf(shop.url)).arm("baseline")).peer();
  const open = peer.beginCall(order("never", 1));
  await until(() => open.messages.length > 0);
  const { json } = await peer.request("prompts/get", { name: "greet" });
  expect(json.error.code).toBe(-32601);
  expect((await peer.call({ name: "forbidden" })).text).toContain("HTTP 403");
  expect([(await peer.call({ name: "state" })).report.cancelled, open.ending]).toEqual([0, null]);
  open.close();
});

test("list changes still arrive once a modern server has been restarted between two calls", async () => {
  const shop = await shopAt("modern");
  const peer = (await (await inFrontOf(shop.url)).arm("baseline")).peer();
  await peer.call({ name: "state" });
  const stream = peer.listen();
  await shop.stop();
  onTestFinished((await shopAt("modern", { port: new URL(shop.url).port })).stop);
  await until(async () => {
    await peer.call({ name: "grow" });
    return stream.messages.some(({ method }) => method === "notifications/tools/list_changed");
  });
  stream.close();
  expect(stream.messages[0].method).toBe("notifications/subscriptions/acknowledged");
});

test("its credential comes from the environment, and is not shown or stored", async () => {
  const shop = await shopAt("legacy", { env: { SHOP_TOKEN: "the-right-token" } });
  onTestFinished(shop.stop);
  onTestFinished(() => vi.unstubAllEnvs());
  const me = user();
  const callWith = async (variable, value) => {
    vi.unstubAllEnvs();
    vi.stubEnv(variable, value);
    const server = await start({
      upstream: `${shop.url}?key=a-query-token`,
      data: me.path("data"),
    });
    const { text } = await (await server.arm("baseline")).peer().call(order("tea"));
    await server.stop();
    return text;
  };
  expect(await callWith("MISFIRE_SERVER_TOKEN", "the-right-token")).toContain("Ordered tea");
  expect(
    await callWith("MISFIRE_SERVER_HEADERS", "X-A: b\r\nAuthorization: Bearer the-right-token\r\n"),
  ).toContain("Ordered tea");
  const refused = await callWith("MISFIRE_SERVER_TOKEN", "the-wrong-token");
  expect(refused).toMatch(/HTTP 401/);
  const stored = globSync(me.path("data/**")).filter((file) => statSync(file).isFile());
  expect(stored.length).toBeGreaterThan(2);
  for (const text of [refused, ...stored.map((file) => readFileSync(file, "latin1"))])
    expect(text).not.toMatch(/right-token|wrong-token|query-token/);
  await expect(callWith("MISFIRE_SERVER_HEADERS", "no colon")).rejects.toThrow(/is no header/);
});

test("with no upstream, a script or a run that asks for one is refused, and the current run follows", async () => {
  const data = user().path("data");
  const upstream = { command: fixture("shop.js", "stdio", "modern") };
  const first = await start({ upstream, data });
  await first.api.use({ scenario: "errors.tool_error" });
  const old = await first.arm("baseline");
  await first.stop();

  const plain = await start({ data, port: Number(new URL(first.url).port) });
  onTestFinished(plain.stop);
  const current = await plain.api.run("current");
  expect([current.scenario, current.script.server?.upstream]).toEqual([
    "errors.tool_error",
    undefined,
  ]);
  expect(refusalOf(await old.peer().call())).toEqual([
    502,
    "no_upstream",
    expect.stringMatching(/Only a local one can/),
  ]);
  await expect(plain.arm({ server: { upstream: true } })).rejects.toThrow(
    /deployed copy fetches no URL/,
  );
  await expect(
    plain.api.arm({ scenario: "baseline", upstream: "http://127.0.0.1:1" }),
  ).rejects.toThrow(/deployed copy fetches no URL/);
});
