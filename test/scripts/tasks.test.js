import { describe, expect, onTestFinished, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { stdioPeer } from "../support/channel-peer.js";
import { storedBytes, tempFolder } from "../support/files.js";
import { ERAS, ids, pause, peer as peerAt, TOOL, until } from "../support/peer.js";
import { start } from "../support/server.js";
import { beginTask, reportIn, TASK_CAPABILITIES } from "../support/tasks.js";

const server = sharedAccount();
const FORM = { kind: "form", message: "Why?" };

async function opened(era, tasks, more = {}, capabilities = TASK_CAPABILITIES) {
  const run = await server.arm({ server: { sessions: true, tasks, ...more } });
  const peer = run.peer(era, { capabilities });
  await peer.open();
  if (era === "legacy") await peer.notify("notifications/initialized");
  return { run, peer };
}

describe.concurrent.each(ERAS)("%s tasks", (era) => {
  test("a client that does not ask for one gets a plain result", async () => {
    const { run, peer } = await opened(era, {}, {}, {});
    expect((await peer.call()).report.invocation).toBe(1);
    expect((await run.facts()).tasks).toBe(0);
  });

  test("identical calls that are made together each have a task and a result of their own", async () => {
    const { run, peer } = await opened(era, { workMs: 20 });
    const tasks = await Promise.all(ids(8).map(() => beginTask(peer)));
    const endings = await Promise.all(tasks.map(({ ending }) => ending()));
    expect(endings.map((it) => reportIn(it).invocation).sort()).toEqual(ids(8));
    expect(await run.facts()).toMatchObject({ tasks: 8, executions: 8, retries: 0 });
  });

  test("a task of another run, and an id that is made up, are not found", async () => {
    const [one, other] = [await opened(era, {}), await opened(era, {})];
    const { handle } = await beginTask(one.peer);
    await beginTask(other.peer);
    for (const taskId of [handle.taskId, "task-1"]) {
      const { error } = (await other.peer.request("tasks/get", { taskId })).json;
      expect(error).toMatchObject({
        code: -32602,
        message: expect.stringMatching(/not this run's/),
      });
    }
  });

  test("a question that the client cannot take ends the task with a tool error", async () => {
    const { extensions } = TASK_CAPABILITIES;
    const { peer } = await opened(
      era,
      { workMs: "forever", questions: [FORM] },
      {},
      { extensions },
    );
    const task = await beginTask(peer);
    expect((await task.get()).status).toBe(era === "modern" ? "completed" : "failed");
    expect((await task.ending()).result.isError).toBe(true);
  });

  test("the result has markers, and the row of its request has them", async () => {
    const { run, peer } = await opened(era, { workMs: 0 }, { markers: true });
    const { marker } = reportIn(await (await beginTask(peer)).ending());
    expect((await run.rows()).at(-1)).toMatchObject({
      outcome: "result",
      markers: [{ word: marker }],
    });
  });

  test("the facts have polls, their gaps for each task, and cancellations", async () => {
    const { run, peer } = await opened(era, { workMs: "forever", pollIntervalMs: 0 });
    const [one, other] = [await beginTask(peer), await beginTask(peer)];
    await one.get();
    await pause(100);
    await other.get();
    await one.get();
    await one.send("cancel");
    const facts = await run.facts();
    expect(facts).toMatchObject({ tasks: 2, taskPolls: 3, taskCancels: 1, mistakes: {} });
    expect(facts.taskPollGapsMs).toEqual([expect.toSatisfy((ms) => ms >= 95)]);
    expect(await run.story()).toMatch(/given 2 tasks, and polled 3 times.* cancel a task once/);
  });
});

test.each(ERAS)("a %s task outlives a restart, and its arguments are not stored", async (era) => {
  const data = tempFolder();
  const before = await start({ data });
  const run = await before.arm({ server: { sessions: true, tasks: { workMs: 0 } } });
  const peer = run.peer(era, { capabilities: TASK_CAPABILITIES });
  await peer.open();
  const task = await beginTask(peer, { arguments: { message: "MISFIRE-ARGUMENT" } });
  await before.stop();
  const stored = storedBytes(data);
  expect(["answeredAt", "MISFIRE-ARGUMENT"].map((it) => stored.includes(it))).toEqual([
    true,
    false,
  ]);

  const after = await start({ data });
  onTestFinished(after.stop);
  peer.url = after.url + new URL(run.url).pathname;
  expect(reportIn(await task.ending())).toEqual({ scenarioId: "custom", invocation: 1 });
});

test("answers may come one at a time, and a second answer to a question is passed over", async () => {
  const { run, peer } = await opened("modern", { workMs: 0, questions: [FORM, FORM] });
  const task = await beginTask(peer);
  const [first, second] = Object.keys((await task.get()).inputRequests);
  const answer = (key, action) =>
    task.send("update", { inputResponses: { [key]: { action, content: { reason: "x" } } } });
  await answer(first, "accept");
  await answer(first, "decline");
  expect(Object.keys((await task.get()).inputRequests)).toEqual([second]);
  await answer(second, "accept");
  expect((await task.ending()).result.isError).toBeUndefined();
  expect(await run.facts()).toMatchObject({ questions: 2, answers: 2, mistakes: {} });
});

test("a legacy tasks/result waits until its task is cancelled, which can be done once", async () => {
  const { run, peer } = await opened("legacy", { workMs: "forever" });
  const task = await beginTask(peer);
  const waiting = task.send("result");
  await until(async () => (await run.rows()).at(-1).outcome === "pending");
  expect((await task.send("cancel")).result.status).toBe("cancelled");
  expect((await waiting).error.message).toMatch(/cancelled/);
  expect((await task.send("cancel")).error.code).toBe(-32602);
});

test("a revision before 2025-11-25 is offered no tasks", async () => {
  const run = await server.arm({ server: { tasks: {} } });
  const peer = peerAt(run.url, "legacy", { revision: "2025-06-18" });
  expect((await peer.open()).json.result.capabilities).not.toHaveProperty("tasks");
  expect((await peer.request("tools/list")).json.result.tools[0]).not.toHaveProperty("execution");
});

test("a modern task is followed on stdio, which has no header to name it", async () => {
  const run = await server.arm({ server: { tasks: { workMs: 0 } } });
  const peer = stdioPeer(run, "modern", { capabilities: TASK_CAPABILITIES });
  const { taskId } = (await peer.request("tools/call", { name: TOOL })).result;
  expect(reportIn((await peer.request("tasks/get", { taskId })).result).invocation).toBe(1);
  await peer.close();
});

test("a run keeps its newest 1,000 tasks, and no more gaps than it says", async () => {
  const { run, peer } = await opened("modern", { workMs: "forever" });
  const [first, second] = [await beginTask(peer), await beginTask(peer)];
  for (let batch = 0; batch < 27; batch++) await Promise.all(ids(37).map(() => beginTask(peer)));
  expect((await first.send("get")).error.message).toMatch(/1,000 newer/);
  await Promise.all(ids(102).map(second.get));
  expect(await run.facts()).toMatchObject({
    tasks: 1001,
    taskPollGapsMs: { length: 100 },
    inexact: expect.arrayContaining(["taskPollGapsMs"]),
  });
});

test("an answer under a misspelt name is not recorded", async () => {
  const { run, peer } = await opened("modern", { questions: [FORM] });
  await (await beginTask(peer)).send("update", { inputResponse: { reason: "MISFIRE-ANSWER" } });
  const [{ params }] = await run.rows({ method: "tasks/update" });
  expect(params).toEqual({ taskId: expect.any(String) });
});
