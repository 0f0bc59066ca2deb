// A retry repeats a request that failed or was given up on, and nothing else is one.
import pMap from "p-map";
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { discover } from "../support/oauth.js";
import { ERAS, ids, pause, TOOL, until } from "../support/peer.js";
import { always, onCall } from "../support/server.js";

const server = sharedAccount();
const UNAVAILABLE = { effect: "reply", status: 503 };
const together = (count, action) => Promise.all(ids(count).map(action));

test.each([
  [
    "one after the other",
    "framing.sse",
    {},
    async (peer) => [await peer.call(), await peer.call()],
  ],
  [
    "with a response that comes twice",
    "errors.malformed_payload:duplicate_response",
    { times: 2 },
    async (peer) => [await peer.call(), await peer.call()],
  ],
  ["at once", "baseline", { slowReportDelayMs: 200 }, (peer) => together(5, () => peer.call())],
])("identical calls that succeed %s are no retries", async (_, scenario, params, play) => {
  const run = await server.arm(scenario, params);
  const { length } = await play(run.peer());
  expect(await run.facts()).toMatchObject({
    faults: length,
    executions: length,
    retries: 0,
    repeatedExecutions: 0,
  });
  expect(await run.story()).not.toMatch(/already run/);
});

test.each([
  ["modern", (_, call) => call.close()],
  ["legacy", (peer, { id }) => peer.notify("notifications/cancelled", { requestId: id })],
])("on %s, a call that runs after its resend did is a repeat", async (era, giveUp) => {
  const run = await server.arm("timeout.uncooperative_hang", { hangDurationMs: 4000 });
  const peer = run.peer(era);
  const first = peer.beginCall();
  await until(async () => (await run.facts()).dueExecutions === 1);
  await pause(300);
  await giveUp(peer, first);
  await until(async () => (await run.facts()).cancelled);
  await peer.call();
  await until(async () => (await run.facts()).dueExecutions === 0);

  const facts = await run.facts();
  const [original, resend] = await run.calls();
  expect(facts.tools).toEqual({ [TOOL]: { calls: 2, executions: 2, repeatedExecutions: 1 } });
  expect([original.executed, resend.executed, resend.retryOf]).toEqual([true, true, original.seq]);
  const apart = Date.parse(resend.at) - Date.parse(original.at);
  expect(resend.retryGapMs).toBeCloseTo(apart - facts.cancelledAfterMs, -1);
  expect(facts.retryGapsMs).toEqual([resend.retryGapMs]);
});

test("300 calls that fail three times each are 600 retries, and the list of gaps says it is cut", async () => {
  const run = await server.arm({ rules: [always("tools/call", UNAVAILABLE)] });
  const call = (n) => run.peer().call({ arguments: { n } });
  for (const _ of ids(3)) await pMap(ids(300), call, { concurrency: 20 });
  expect(await run.facts()).toMatchObject({ retries: 600, inexact: ["retryGapsMs"] });
});

test("past the failures that a run remembers, the facts and the story say so", async () => {
  const run = await server.arm({ rules: [always("tools/call", UNAVAILABLE)] });
  const call = (n) => run.peer().call({ arguments: { n } });
  await pMap(ids(2000), call, { concurrency: 20 });
  expect((await run.facts()).inexact).toEqual([]);
  await call("one more");
  expect((await run.facts()).inexact).toEqual(expect.arrayContaining(["retries"]));
  expect(await run.story()).toMatch(/incomplete.*retries/);
});

test("another client's identical call is no retry, and one in a new session is", async () => {
  const run = await server.arm({ server: { sessions: true }, ...onCall(UNAVAILABLE) });
  const [a, b] = [run.peer("legacy"), run.peer("legacy")];
  for (const peer of [a, b]) await peer.open();
  await a.call();
  await b.call();
  await run.peer("modern", { headers: { "user-agent": "other" } }).call();
  await a.open();
  await a.call();
  const [failed, ...later] = await run.calls();
  expect(later.map(({ retryOf }) => retryOf)).toEqual([null, null, failed.seq]);
});

test("following a redirect, signing in and finding no stream are no retries", async () => {
  const moved = await server.arm("http.redirect");
  const peer = moved.peer("legacy");
  peer.url = (await peer.call()).headers.location;
  await peer.call();
  for (const _ of ids(2)) await peer.http("GET").done;

  const guarded = await server.arm("oauth.healthy");
  await guarded.peer().call();
  const oauth = await discover(guarded.url);
  await oauth.call(await oauth.signIn());
  for (const run of [moved, guarded])
    expect(await run.facts()).toMatchObject({ retries: 0, executions: 1 });
});

test("a call whose answer came on a resumed stream has no retries", async () => {
  const run = await server.arm("stream.resume");
  const peer = run.peer("legacy");
  await peer.open();
  const [{ id }] = (await peer.call()).events;
  expect((await peer.http("GET", { "last-event-id": id }).done).report.invocation).toBe(1);
  await peer.call();
  expect(await run.facts()).toMatchObject({ retries: 0, repeatedExecutions: 0, executions: 2 });
});

test("resuming a stream that closes again and again is no retry", async () => {
  const run = await server.arm("stream.resume:closes_again");
  const peer = run.peer("legacy");
  await peer.open();
  let stream = await peer.call();
  for (const _ of ids(3))
    stream = await peer.http("GET", { "last-event-id": stream.events[0].id }).done;
  expect(await run.facts()).toMatchObject({ resumes: 3, retries: 0 });
});

test("a round trip that is made again after its last leg was lost is one retry, and a repeat", async () => {
  const lose = { effect: "cut", at: "ran" };
  const run = await server.arm({
    server: { ask: { kind: "roots" } },
    rules: [{ when: { method: "tools/call", followUps: true, nth: 2 }, do: [lose] }],
  });
  const peer = run.peer("modern", { capabilities: { roots: {} } });
  for (const _ of ids(2)) await peer.callAndAnswer(() => ({ roots: [] }));
  expect(await run.facts()).toMatchObject({ calls: 2, retries: 1, repeatedExecutions: 1 });
});

test("ignoreArguments leaves a timestamp out, and each tool and rule has its counts", async () => {
  const run = await server.arm({
    server: { tools: [{ name: "order", ignoreArguments: ["/arguments/at"] }, { name: "__x" }] },
    rules: [
      { when: { name: "order" }, do: [{ ...UNAVAILABLE, execute: true }] },
      { when: { method: "prompts/list" }, do: [UNAVAILABLE] },
    ],
  });
  for (const at of ids(2)) await run.peer().call({ name: "order", arguments: { sku: "A", at } });
  for (const name of ["__x", "__proto__"]) await run.peer().call({ name });
  const { facts, rules } = await server.api.run(run.id);
  expect(Object.entries(facts.tools)).toEqual([
    ["order", { calls: 2, executions: 2, repeatedExecutions: 1 }],
    ["__x", { calls: 1, executions: 1, repeatedExecutions: 0 }],
    ["__proto__", { calls: 1, executions: 0, repeatedExecutions: 0 }],
  ]);
  expect(rules).toEqual([
    { matched: 2, fired: 1 },
    { matched: 0, fired: 0 },
  ]);
});

describe("Retry-After", () => {
  test("a later call inside it dishonours it, whatever its arguments", async () => {
    const run = await server.arm("http.rate_limited", { retryAfterSeconds: 30 });
    for (const at of ids(5)) await run.peer().call({ arguments: { at } });
    expect(await run.facts()).toMatchObject({ honouredRetryAfter: false, retries: 0 });
  });

  test.each(["seconds", "date"])(
    "calls sent together, which each wait for the %s, honour it",
    async (kind) => {
      const run = await server.arm("http.rate_limited", { kind, retryAfterSeconds: 1 });
      const peer = run.peer();
      await together(3, async () => {
        const asked = (await peer.call()).headers["retry-after"];
        await pause(kind === "date" ? Date.parse(asked) - Date.now() + 5 : asked * 1000);
        expect((await peer.call()).status).toBe(200);
      });
      expect(await run.facts()).toMatchObject({ honouredRetryAfter: true, retries: 3 });
    },
  );

  test("binds neither another client nor a request of another kind", async () => {
    const run = await server.arm("http.rate_limited", { retryAfterSeconds: 30 });
    await run.peer().call();
    await run.peer().request("tools/list");
    await run.peer("modern", { headers: { "user-agent": "other" } }).call();
    await run.peer("legacy").call();
    expect(await run.facts()).toMatchObject({ honouredRetryAfter: null, retries: 0 });
  });

  test("for the listening stream does not bind tool calls", async () => {
    const run = await server.arm({
      rules: [always("listen", { ...UNAVAILABLE, headers: { "retry-after": "30" } })],
    });
    await run.peer().listen().done;
    await run.peer().call();
    expect((await run.facts()).honouredRetryAfter).toBeNull();
  });
});

describe.each(ERAS)("on %s, a storm is one client's reconnections", (era) => {
  test("and not six clients that each open one stream", async () => {
    const run = await server.arm({ server: { sessions: true } });
    const peers = ids(6).map(() => run.peer(era));
    await Promise.all(peers.map((peer) => peer.open()));
    for (const peer of peers) peer.listen();
    await expect.poll(run.facts).toMatchObject({ openStreams: 6, peakListensPerSecond: 1 });
    expect(await run.story()).not.toMatch(/reconnected/);
    await run.end();
  });

  test("as when a stream keeps closing", async () => {
    const run = await server.arm("listen.closes");
    const peer = run.peer(era);
    await peer.open();
    await until(async () => {
      for (const _ of ids(5)) await peer.listen().done;
      return (await run.facts()).peakListensPerSecond >= 5;
    });
    expect(await run.story()).toMatch(/reconnected \d+ times within one second/);
  });
});
