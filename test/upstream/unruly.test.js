// An upstream that floods or asks, with clients that leave, repeat themselves or do not read.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Runs } from "../../cli/attempt/runs.ts";
import { ids, pause, peer as peerAt, until } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";
import { fixture, textOf } from "./support.js";

const server = sharedServer({ upstream: { command: fixture("unruly.js") } }, withProbe);
const capabilities = { elicitation: {} };
const tool = (name, args) => ({ name, arguments: args, _meta: { progressToken: 1 } });
const isProgress = ({ method }) => method === "notifications/progress";

async function opened(era, arming = "baseline") {
  const run = await server.arm(arming);
  onTestFinished(run.end);
  const peer = run.peer(era, { capabilities });
  await peer.open();
  return { run, peer };
}

async function seenBy(peer) {
  return (await peer.call({ name: "seen" })).report;
}

const comesTo = (peer, state, label) =>
  until(async () => (await seenBy(peer))[state].includes(label));

describe("a flood of progress", () => {
  const flood = (label) => tool("work", { label, count: 300, size: 100_000 });

  test("that a fault holds back is kept up to a bound, and the result still comes", async () => {
    const { peer } = await opened("modern", onCall({ effect: "wait", at: "ran", ms: 1 }));
    const { messages } = await peer.call(flood("held back"));
    expect(messages.filter(isProgress).map(({ params }) => params.progress)).toEqual(ids(11));
    expect(textOf(messages.at(-1).result)).toBe("r");
  });

  test("in a batch is dropped", async () => {
    const peer = (await opened("legacy")).run.peer("legacy", { revision: "2025-03-26" });
    await peer.open();
    const call = { jsonrpc: "2.0", id: 9, method: "tools/call", params: flood("in a batch") };
    const { text } = await peer.post([call]).done;
    expect([JSON.parse(text)].flat()).toMatchObject([{ id: 9, result: { content: [{}] } }]);
  });

  test("in one message past the limit is refused, and the call is cancelled", async () => {
    const { peer } = await opened("modern");
    const args = { label: "vast", count: 1, size: 17 * 2 ** 20, held: true };
    expect(await peer.call(tool("work", args))).toMatchObject({
      status: 502,
      text: expect.stringContaining("16 MiB"),
    });
    await comesTo(peer, "cancelled", "vast");
  });
});

describe("a legacy client whose stream has broken", () => {
  async function broken(label, more) {
    const { run, peer } = await opened("legacy");
    const call = await breakOff(peer, label, more);
    await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer" }]);
    return { run, peer, call };
  }

  async function breakOff(peer, label, more) {
    const call = peer.beginCall(tool("work", { label, count: 1, held: true, ...more }));
    await until(() => call.messages.length > 0);
    call.close();
    return call;
  }

  const resume = (peer, { text }) =>
    peer.http("GET", { "last-event-id": [...text.matchAll(/^id: (.+)$/gm)].at(-1)[1] }).done;

  test("can come back for the result", async () => {
    const { run, peer, call } = await broken("resumed");
    expect((await run.facts()).openStreams).toBe(0);
    await peer.call(tool("release", { of: "resumed" }));
    expect((await resume(peer, call)).messages).toMatchObject([
      { params: { progress: 2 } },
      { id: call.id, result: {} },
    ]);
    expect((await seenBy(peer)).cancelled).not.toContain("resumed");
  });

  test("can still cancel", async () => {
    const { peer, call } = await broken("given up");
    await peer.notify("notifications/cancelled", { requestId: call.id });
    await comesTo(peer, "cancelled", "given up");
  });

  test("has its call cancelled when its run ends", async () => {
    await (await broken("left")).run.end();
    await comesTo((await opened("modern")).peer, "cancelled", "left");
  });

  test("has its unread result counted, and loses it when the memory is needed", async () => {
    const { run, peer, call } = await broken("first", { resultSize: 12_000_000 });
    await peer.call(tool("release", { of: "first" }));
    await comesTo(peer, "ended", "first");
    const { json } = await peer.call(tool("work", { resultSize: 100_000 }));
    expect(textOf(json.result)).toHaveLength(100_000);
    expect((await resume(peer, call)).json.error.data.reason).toBe("gave_way");
    expect((await run.facts()).faults).toBe(0);
  });
});

test("an answer with no room says that its call may have run, and invites no other", async () => {
  const { run, peer } = await opened("modern", onCall({ effect: "wait", at: "ran", ms: 600_000 }));
  peer.beginCall(tool("work", { label: "large", resultSize: 12_000_000 }));
  await comesTo(peer, "ended", "large");
  const { status, headers, text } = await peer.call(tool("work", { resultSize: 100_000 }));
  expect([status, headers["misfire-refused"], headers["retry-after"]]).toEqual([
    507,
    "memory_limit",
    undefined,
  ]);
  expect(text).toContain("may have been carried out");
  expect((await run.calls()).at(-1)).toMatchObject({ outcome: "refused", executed: true });
});

test("an attempt that had no room waits for the others, and its real call is told", async () => {
  const said = vi.spyOn(console, "error");
  onTestFinished(() => said.mockRestore());
  const runs = new Runs(server.api, { name: "test" });
  const events = [];
  const hold = { script: onCall({ effect: "wait", at: "ran", ms: 600_000 }) };
  const large = runs.make(hold, async ({ url }) => {
    const call = peerAt(url).beginCall(tool("work", { label: "hog", resultSize: 12_000_000 }));
    await until(() => events.length > 0);
    // Time for a second try that comes too soon.
    await pause(300);
    call.close();
    events.push("room");
  });
  await comesTo((await opened("modern")).peer, "ended", "hog");
  const small = await runs.make({ scenario: "baseline" }, async ({ url }) => {
    events.push((await peerAt(url).call(tool("work", { resultSize: 100_000 }))).status);
  });
  await large;
  expect([events, small.rateLimited]).toEqual([[507, "room", 200], false]);
  expect(said.mock.calls.join()).toMatch(/is repeated.* no report counts them: 1/);
});

describe("a question to a modern client", () => {
  /** Gives the params of the leg that answers it. */
  async function asked(peer, args) {
    const params = tool("ask", args);
    const { requestState, inputRequests } = (await peer.call(params)).json.result;
    const [key] = Object.keys(inputRequests);
    return { ...params, requestState, inputResponses: { [key]: { action: "decline" } } };
  }

  test("that is answered twice at once gives one result and one error", async () => {
    const { run, peer } = await opened("modern");
    const leg = await asked(peer, { label: "twice", held: true });
    const both = [peer.call(leg), peer.call(leg)];
    expect((await Promise.race(both)).json.error.message).toMatch(/has had its answer already/);
    await peer.call(tool("release", { of: "twice" }));
    const results = (await Promise.all(both)).flatMap(({ json }) => json.result ?? []);
    expect([results.map(textOf), (await run.facts()).answers]).toEqual([["decline"], 1]);
  });

  test("that the tool does not wait for keeps its result for the answer", async () => {
    const { peer } = await opened("modern");
    const leg = await asked(peer, { label: "impatient", impatient: true });
    await comesTo(peer, "ended", "impatient");
    expect(textOf((await peer.call(leg)).json.result)).toBe("unanswered");
    expect((await seenBy(peer)).began.filter((it) => it === "impatient")).toHaveLength(1);
  });

  test("is never put to another run, and ends with its own", async () => {
    const [first, second] = [await opened("modern"), await opened("modern")];
    await asked(first.peer, { label: "open" });
    const { json } = await second.peer.call(tool("ask", { label: "whose" }));
    expect(json.error.message).toMatch(/asked a question while .* --concurrency 1/);
    await first.run.end();
    await comesTo(second.peer, "cancelled", "open");
    const leg = await asked(second.peer, { label: "its own" });
    expect(textOf((await second.peer.call(leg)).json.result)).toBe("decline");
  });
});

test("calls of vast names do not grow the run's state", async () => {
  const { run, peer } = await opened("legacy");
  const probe = await probeOf(server);
  const before = await probe.storage();
  for (const letter of "abcd")
    expect((await peer.call({ name: letter.repeat(900_000) })).status).toBe(200);
  expect((await peer.call(tool("work", {}))).status).toBe(200);
  expect(await run.facts()).toMatchObject({ calls: 5, executions: 5 });
  expect((await probe.storage()).bytes - before.bytes).toBeLessThan(900_000);
});
