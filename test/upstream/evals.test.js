import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startModel } from "../../cli/agents/model/server.ts";
import { call, fitPlan, planOf } from "../../core/plan.ts";
import { planForModel } from "../../findings/from/model.ts";
import { ROOT, user } from "../cli/support/command.js";
import { check, fixture } from "./support.js";

describe("an eval", () => {
  const upstream = { command: fixture("shop.js", "stdio", "legacy") };
  const client = { command: fixture("chooser.js", "{prompt}") };
  const toolCalls = [{ name: "order", arguments: { item: "tea" } }];

  /** A stand-in model, which chooses to order this. */
  async function modelThatOrders(item) {
    const plan = fitPlan(planOf([call("first")]), { tool: "order", arguments: { item } });
    const { url, stop } = await startModel({ plan: planForModel(plan), hide: (text) => text });
    onTestFinished(stop);
    return url;
  }

  test("holds an agent to the calls that it should choose, as a pass rate", async () => {
    const me = user();
    const choices = ["tea", "tea", "coffee", "tea"];
    const models = await Promise.all([...choices, ...choices].map(modelThatOrders));
    const task = { prompt: "Buy tea; $(not) {url}", repeat: 4, expected: { toolCalls } };
    const agent = { command: [...client.command, ...models] };
    const config = {
      upstream,
      client: agent,
      checks: [{ ...task, bar: { passRate: 0.75 } }, task],
    };
    const { checks } = await check(config, me);
    expect(me.read("prompts")).toBe(`${task.prompt}\n`.repeat(8));
    expect(checks.map(({ status, distribution }) => [status, distribution.passed])).toEqual([
      ["met", 3],
      ["unmet", 3],
    ]);
    expect(checks[1].reasons[1]).toBe(
      '1× toolCalls[0]: expected order({"item":"tea"}), observed order({"item":"coffee"})',
    );
  });

  test("a driver calls the check's tool under a fault", async () => {
    const command = [process.execPath, join(ROOT, "clients/drivers/sdk-2.js")];
    const expected = {
      toolCalls: [...toolCalls, ...toolCalls],
      tools: { order: { calls: 3, executions: 2 } },
    };
    const config = {
      upstream,
      client: { command },
      scenario: "http.html_error",
      tool: toolCalls[0],
      expected,
    };
    expect((await check(config)).checks).toMatchObject([{ status: "met" }]);
  });

  test.each([
    [{ client, scenario: "baseline", prompt: "x", expected: { toolCalls } }, /Give an "upstream"/],
    [
      { upstream, client, prompt: "x", expected: { tools: { ordr: { calls: 1 } } } },
      /^(?!.*its counts).*Did you mean "order"/s,
    ],
    [{ upstream, client, expected: { toolCalls } }, /prompt: Missing/],
    [
      { upstream, client, prompt: "x", expected: { toolCalls: [{ name: "ordr" }] } },
      /Did you mean "order"/,
    ],
  ])("%# is refused before it runs", async (config, message) => {
    expect(await check(config)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});
