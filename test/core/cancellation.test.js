// The two ways of giving up, and whose request a cancellation means.
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { discover } from "../support/oauth.js";
import { pause, until } from "../support/peer.js";
import { always } from "../support/server.js";

const server = sharedAccount();
const HANG = { effect: "wait", ms: 60_000 };
const cancel = (peer, requestId) => peer.notify("notifications/cancelled", { requestId });
const arrived = (run, calls) => until(async () => (await run.facts()).calls === calls);
const marks = async (run) => (await run.calls()).map((row) => [row.outcome, row.cancelled]);

test("a notice stops a waiting call of that id and type, which then does not run", async () => {
  const run = await server.arm({ rules: [always("tools/call", HANG)] });
  const peer = run.peer("legacy");
  peer.beginCall({}, { id: 7 });
  await arrived(run, 1);
  const dropped = peer.beginCall({}, { id: "7" });
  await arrived(run, 2);
  await cancel(peer, "7");
  expect(await dropped.done).toMatchObject({ ending: "clean", text: "" });
  expect(await marks(run)).toEqual([
    ["pending", false],
    ["no_answer", true],
  ]);
  expect(await run.facts()).toMatchObject({
    executions: 0,
    dueExecutions: 1,
    cancelNotices: 1,
    hangUps: 0,
  });
  await run.end();
});

test("a notice marks a call whose stream ended unanswered", async () => {
  const run = await server.arm("stream.ends_unanswered");
  const peer = run.peer("legacy");
  await peer.call({}, { id: 3 });
  await pause(100);
  await cancel(peer, 99);
  expect(await run.facts()).toMatchObject({ cancelled: false, unmatchedCancelNotices: 1 });
  await cancel(peer, 3);
  expect((await run.facts()).cancelledAfterMs).toBeGreaterThanOrEqual(95);
  expect(await marks(run)).toEqual([["no_answer", true]]);
});

describe("two clients with no session that both use id 1", () => {
  const script = (nth) => ({
    rules: [{ when: { method: "tools/call", nth, times: "always" }, do: [HANG] }],
  });

  test("nothing is cancelled if it is unclear whose it is", async () => {
    const run = await server.arm(script(1));
    const [a, b] = [run.peer("legacy"), run.peer("legacy")];
    a.beginCall();
    b.beginCall();
    await arrived(run, 2);
    await cancel(a, 1);
    expect(await marks(run)).toEqual(Array(2).fill(["pending", false]));
    expect(await run.story()).toMatch(/fits several or none, so nothing was stopped/);
    await run.end();
  });

  test("a late notice of one leaves the other's call alone", async () => {
    const run = await server.arm(script(2));
    const [a, b] = [run.peer("legacy"), run.peer("legacy")];
    await a.call();
    b.beginCall();
    await arrived(run, 2);
    await cancel(a, 1);
    expect((await marks(run))[1]).toEqual(["pending", false]);
    await run.end();
  });

  test("their user agents tell them apart", async () => {
    const run = await server.arm(script(1));
    const [a, b] = ["a", "b"].map((name) =>
      run.peer("legacy", { headers: { "user-agent": name } }),
    );
    a.beginCall();
    await arrived(run, 1);
    b.beginCall();
    await arrived(run, 2);
    await cancel(a, 1);
    expect(await marks(run)).toEqual([
      ["no_answer", true],
      ["pending", false],
    ]);
    await run.end();
  });
});

test("a session's notice concerns its own row only", async () => {
  const cut = { effect: "cut", at: "headers", how: "end" };
  const run = await server.arm({ server: { sessions: true }, rules: [always("tools/call", cut)] });
  const [a, b] = [run.peer("legacy"), run.peer("legacy")];
  for (const peer of [a, b]) await peer.open();
  for (const peer of [a, b]) await peer.call({}, { id: 5 });
  await cancel(a, 5);
  expect((await run.calls()).map(({ cancelled }) => cancelled)).toEqual([true, false]);
  expect((await run.facts()).retries).toBe(0);
});

describe("a notice that is turned away has no effect", () => {
  async function expectUntouched(run, caller, canceller, status) {
    caller.beginCall();
    await arrived(run, 1);
    expect((await cancel(canceller, 1)).status).toBe(status);
    expect(await marks(run)).toEqual([["pending", false]]);
    expect(await run.facts()).toMatchObject({ cancelled: false, cancelNotices: 0 });
    await run.end();
  }

  test("by a script", async () => {
    const refused = always("notifications/cancelled", { effect: "reply", status: 503 });
    const run = await server.arm({ rules: [always("tools/call", HANG), refused] });
    await expectUntouched(run, run.peer("legacy"), run.peer("legacy"), 503);
  });

  test("by OAuth", async () => {
    const run = await server.arm({ server: { oauth: {} }, rules: [always("tools/call", HANG)] });
    const { access_token } = await (await discover(run.url)).signIn();
    const caller = run.peer("legacy", { headers: { authorization: `Bearer ${access_token}` } });
    await expectUntouched(run, caller, run.peer("legacy"), 401);
  });
});

test("a hang-up is told from a notice after each answer, and neither reads as a cancelled call", async () => {
  const hanging = await server.arm({ rules: [always("tools/call", HANG)] });
  const call = hanging.peer("legacy").beginCall();
  await arrived(hanging, 1);
  call.close();
  await expect.poll(hanging.facts).toMatchObject({ hangUps: 1, cancelNotices: 0, cancelled: true });

  const tidy = await server.arm("baseline");
  const peer = tidy.peer("legacy");
  for (const id of [1, 2]) await cancel(peer, (await peer.call({}, { id })).id);
  expect(await tidy.facts()).toMatchObject({
    hangUps: 0,
    cancelNotices: 2,
    lateCancelNotices: 2,
    cancelled: false,
  });
  expect(await marks(tidy)).toEqual(Array(2).fill(["result", false]));
  expect(await hanging.story()).toMatch(/hung up on 1 request/);
  for (const run of [hanging, tidy]) expect(await run.story()).not.toMatch(/cancel/);
  expect(await tidy.story()).not.toMatch(/gave up/);
});

test("a client that is run again can cancel an id of its last run", async () => {
  const run = await server.arm({ rules: [{ when: { method: "tools/call", nth: 2 }, do: [HANG] }] });
  const [first, second] = [run.peer("legacy"), run.peer("legacy")];
  await first.open();
  await first.call();
  await second.open();
  const call = second.beginCall();
  await arrived(run, 2);
  await pause(1100);
  await cancel(second, call.id);
  expect((await marks(run))[1]).toEqual(["no_answer", true]);
});

test("a legacy notice never means a modern client's call", async () => {
  const run = await server.arm({ rules: [always("tools/call", HANG)] });
  run.peer("modern").beginCall();
  await arrived(run, 1);
  await cancel(run.peer("legacy"), 1);
  expect(await marks(run)).toEqual([["pending", false]]);
  await run.end();
});

test("a notice ends the stream on which its call was resumed", async () => {
  const run = await server.arm({
    server: { sessions: true },
    rules: [
      always(
        "tools/call",
        { effect: "frame", priming: true },
        { effect: "cut", at: "response", how: "end" },
      ),
      always("resume", { ...HANG, at: "response" }),
    ],
  });
  const peer = run.peer("legacy");
  await peer.open();
  const call = await peer.call();
  const resumed = peer.http("GET", { "last-event-id": call.events[0].id });
  await until(() => resumed.status === 200);
  await cancel(peer, call.id);
  expect(await resumed.done).toMatchObject({ ending: "clean", messages: [] });
});
