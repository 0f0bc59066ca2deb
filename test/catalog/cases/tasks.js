import { expect } from "vitest";
import { until } from "../../support/peer.js";
import { beginTask, reportIn, TASK_CAPABILITIES } from "../../support/tasks.js";

const interval = { modern: "pollIntervalMs", legacy: "pollInterval" };

const withTask = (workMs, check) => ({
  capabilities: TASK_CAPABILITIES,
  params: { workMs },
  async check(context) {
    const task = await beginTask(context.peer);
    expect(task.handle).toMatchObject({ status: "working", [interval[context.era]]: 200 });
    await check({ ...context, task });
  },
});

const APPROVAL = { action: "accept", content: { reason: "Because" } };

export const taskCases = {
  "tasks.lifecycle:completes": withTask(100, async ({ task, peer, era, run }) => {
    const { capabilities } = peer.exchanges[0].json.result;
    if (era === "modern") expect(capabilities.extensions).toEqual(TASK_CAPABILITIES.extensions);
    else expect(capabilities.tasks).toEqual({ cancel: {}, requests: { tools: { call: {} } } });
    expect(reportIn(await task.ending())).toEqual({ scenarioId: "tasks.lifecycle", invocation: 1 });
    const { status, createdAt, lastUpdatedAt } = await task.get();
    expect([status, Date.parse(lastUpdatedAt) - Date.parse(createdAt)]).toEqual(["completed", 100]);
    expect(await run.calls()).toMatchObject([
      { outcome: "accepted", executed: true, params: { taskId: task.handle.taskId } },
    ]);
  }),
  "tasks.lifecycle:slower_polls": withTask(60_000, async ({ task, era }) =>
    expect(await task.get()).toMatchObject({ status: "working", [interval[era]]: 1000 }),
  ),
  "tasks.lifecycle:fails": withTask(50, async ({ task }) => {
    const message = "The export ran out of disk space.";
    expect((await task.settled()).result).toMatchObject({
      status: "failed",
      statusMessage: message,
    });
    expect((await task.ending()).error).toEqual({ code: -32603, message });
  }),
  "tasks.lifecycle:asks": withTask(50, async ({ task, peer, era }) => {
    const { status, inputRequests } = await task.get();
    expect(status).toBe("input_required");
    const { taskId } = task.handle;
    if (era === "modern") {
      const [[key, question]] = Object.entries(inputRequests);
      expect(question.method).toBe("elicitation/create");
      await task.send("update", { inputResponses: { [key]: APPROVAL } });
    } else {
      const waiting = peer.begin("tasks/result", { taskId });
      await until(() => waiting.messages.length > 0);
      const [{ id, method, params }] = waiting.messages;
      expect([method, params._meta]).toEqual([
        "elicitation/create",
        { "io.modelcontextprotocol/related-task": { taskId } },
      ]);
      await peer.reply(id, APPROVAL);
      expect(reportIn((await waiting.done).json).invocation).toBe(1);
    }
    expect((await task.ending()).result.isError).toBeUndefined();
  }),
  "tasks.lifecycle:forgotten": withTask(100, async ({ task }) =>
    expect((await task.settled()).error.code).toBe(-32602),
  ),
  "tasks.lifecycle:endless": withTask(2, async ({ task }) => {
    for (let i = 0; i < 3; i++) expect((await task.get()).status).toBe("working");
    expect(await task.send("cancel")).toHaveProperty("result");
    expect((await task.get()).status).toBe("cancelled");
  }),
};
