// Each gate passes a sound server, and fails one with a planted defect.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startModel } from "../../cli/agents/model/server.ts";
import { call, fitPlan, planOf } from "../../core/plan.ts";
import { planForModel } from "../../findings/from/model.ts";
import { ROOT, user } from "../cli/support/command.js";
import { commandLine, fixture, official, shopAt } from "./support.js";

async function check(config, me = user()) {
  const done = await me.run(
    "check",
    "--config",
    me.write("checks.yaml", config),
    "--json",
    "out.json",
  );
  return { ...done, ...(done.stdout && me.readJson("out.json")) };
}

async function checkServer(target, me = user()) {
  const done = await me.run("check", "--server", target, "--json", "out.json");
  return { ...done, ...me.readJson("out.json") };
}

const flawed = (defect) => ({ command: fixture("flawed.js", defect) });
const add = (a, expected) => ({ tool: { name: "add", arguments: { a, b: 2 } }, expected });
const SUMS = [add(1, { text: 3 }), add(2, { text: "4", structured: { sum: 4 } })];
const GATES = {
  smoke: { gate: "smoke" },
  conformance: { gate: "conformance" },
  scenario: {
    steps: [
      ...SUMS,
      add("x", { errorCode: -32602, text: { contains: "two numbers" } }),
      add("x", { errorCode: -32602, text: "Give two numbers." }),
    ],
  },
  load: { gate: "load", steps: SUMS, repeat: 40 },
  adversarial: { gate: "adversarial" },
};

test("a sound server passes all five, and its tool that writes is not called", async () => {
  const me = user();
  const { code, checks } = await check(
    { server: flawed("none"), checks: Object.values(GATES) },
    me,
  );
  expect(checks.map(({ name, status }) => [name, status])).toEqual(
    Object.keys(GATES).map((name) => [name, "met"]),
  );
  expect([code, existsSync(me.path("erased"))]).toEqual([0, false]);
  expect(checks[4].notes.at(-1)).toMatch(/Not called, .*: erase/);
  expect(
    (await check({ server: flawed("none"), gate: "adversarial", tools: ["erase"] }, me)).code,
  ).toBe(0);
  expect(existsSync(me.path("erased"))).toBe(true);
});

test.each([
  [
    "smoke",
    "does-not-start",
    /does not connect in either era: The process exited with 1, and said: Error: No database/,
  ],
  ["smoke", "advertises-more", /it advertises prompts, and prompts\/list got the error -32601/],
  ["conformance", "banner", /stdout has a line that is no MCP message: Listening on stdio/],
  ["conformance", "bad-schema", /the inputSchema of add does not compile/],
  ["conformance", "misfit", /the call of add does not fit its outputSchema: .*sum must be number/],
  [
    "conformance",
    "bad-block",
    /the call of find got a result that does not fit the specification: content.0/,
  ],
  ["conformance", "no-content", /the call of find has a result with no content/],
  ["conformance", "bad-progress", /notifications\/progress does not fit/],
  ["conformance", "any-tool", /an unknown tool got a success, and not an error/],
  ["conformance", "ignores-unknown", /an unknown method got no answer/],
  ["scenario", "off-by-one", /steps\[0\], add: text: expected "3", observed "4"/],
  ["scenario", "misfit", /steps\[1\], add: structured: expected {"sum":4}, observed {"sum":"4"}/],
  ["scenario", "unchecked", /steps\[2\], add: expected protocol_error, observed success/],
  ["load", "shares-state", /pass rate: expected at least 1/],
  ["load", "wedges", /after the load, add: expected success, observed timeout/],
  [
    "adversarial",
    "unchecked",
    /add, a missing: it got a success, though that breaks the inputSchema/,
  ],
  [
    "adversarial",
    "long-crash",
    /find, query with 5001 characters: it got The process exited with 1, and said: RangeError/,
  ],
  ["adversarial", "deep-hang", /add, a as lists nested 128 deep: it got no answer/],
])("%s fails a server that has the defect %s", async (gate, defect, reason) => {
  const timeout = ["ignores-unknown", "wedges", "deep-hang"].includes(defect) ? 3 : undefined;
  const { code, checks } = await check({ server: flawed(defect), timeout, ...GATES[gate] });
  expect([code, checks[0].reasons.join("\n")]).toEqual([1, expect.stringMatching(reason)]);
});

describe("conformance and adversarial", () => {
  async function requestsTo(defect, tools) {
    const me = user();
    const server = { ...flawed(defect), env: { REQUEST_LOG: me.path("log") } };
    const gates = [
      { ...GATES.conformance, protocol: "2025-06-18", tools },
      { ...GATES.adversarial, tools },
    ];
    const { checks } = await check({ server, checks: gates }, me);
    return { checks, sent: new Set(me.read("log").trim().split("\n")) };
  }

  test.each(["marks-destructive", "marks-open-world", "risky-twins"])(
    "call no read-only tool of a server with %s",
    async (defect) => {
      const { checks, sent } = await requestsTo(defect);
      expect([sent.has("add"), sent.has("find")]).toEqual([false, false]);
      expect(checks[0].notes.join()).toMatch(/Not called, .*name it in tools: add, find/);
    },
  );

  test("call a risky tool that is named", async () => {
    const { sent } = await requestsTo("marks-open-world", ["add"]);
    expect([sent.has("add"), sent.has("find")]).toEqual([true, false]);
  });

  test("only list with tools: [], and still find a flaw in the list", async () => {
    const { checks, sent } = await requestsTo("bad-schema", []);
    expect([...sent].sort()).toEqual([
      "initialize",
      "notifications/initialized",
      "server/discover",
      "tools/list",
    ]);
    expect(checks.map(({ status }) => status)).toEqual(["unmet", "skipped"]);
  });
});

test("a bar lets a stall pass as a share, and not in the p99", async () => {
  const config = { server: flawed("stalls-once"), timeout: 3, ...GATES.load };
  const lenient = { passRate: 0.9 };
  const { checks } = await check({
    checks: [
      { ...config, bar: lenient },
      { ...config, bar: { ...lenient, p99Ms: 60_000 } },
    ],
  });
  expect(
    checks.map(({ status, distribution }) => [status, distribution.attempts, distribution.stalled]),
  ).toEqual([
    ["met", 40, 1],
    ["unmet", 40, 1],
  ]);
  expect(checks[1].reasons).toEqual([expect.stringMatching(/p99: .* a stall/)]);
});

test("a seed decides the bad arguments, and a named revision must be spoken", async () => {
  const config = {
    server: flawed("unchecked"),
    checks: [
      ...[1, 1, 2].map((seed) => ({ gate: "adversarial", seed })),
      { gate: "smoke", protocol: ["2025-06-18", "2026-07-28"] },
    ],
  };
  const [first, same, other, smoke] = (await check(config)).checks.map(({ reasons }) => reasons);
  expect(same).toEqual(first);
  expect(other).not.toEqual(first);
  expect(smoke).toEqual([expect.stringMatching(/does not connect in 2026-07-28/)]);
});

describe("--server", () => {
  const statusesOf = ({ code, checks }) => [
    code,
    ...checks.map(({ name, status }) => `${name} ${status}`),
  ];
  const ALL_MET = [0, "smoke met", "conformance met", "adversarial met"];

  test.each(["legacy", "modern"])(
    "passes a %s server of the SDK, as a command and at a URL",
    async (era) => {
      const shop = await shopAt(era);
      onTestFinished(shop.stop);
      expect(statusesOf(await checkServer(shop.url))).toEqual(ALL_MET);
      expect(statusesOf(await checkServer(commandLine(fixture("shop.js", "stdio", era))))).toEqual(
        ALL_MET,
      );
    },
  );

  test("passes the official filesystem server", async () => {
    const me = user();
    expect(
      statusesOf(await checkServer(commandLine(official("filesystem", me.path("tmp"))), me)),
    ).toEqual(ALL_MET);
  });

  test("stops at one that does not start, and says when it may call nothing", async () => {
    const run = (defect) => checkServer(commandLine(flawed(defect).command));
    expect(statusesOf(await run("does-not-start"))).toEqual([1, "smoke unmet"]);
    expect(statusesOf(await run("marks-nothing"))).toEqual([
      0,
      "smoke met",
      "conformance met",
      "adversarial skipped",
    ]);
  });
});

test("env is as it was typed, and cwd is from the file's folder", async () => {
  const me = user();
  mkdirSync(me.path("config/work"), { recursive: true });
  me.write(
    "config/checks.yaml",
    `
server: { command: ${JSON.stringify(flawed("none").command)}, env: { PORT: 0800 }, cwd: work }
steps:
  - resource: env://
    expected: { text: "0800 ${realpathSync(me.path("config/work"))}" }
`,
  );
  expect(await me.run("check", "--config", "config/checks.yaml")).toMatchObject({ code: 0 });
});

test.each([
  [{ gate: "smok" }, /gate: .*smoke/],
  [{ gate: "load" }, /steps: Missing/],
  [{ gate: "smoke", seed: 1 }, /seed: Unknown key/],
  [{ steps: [{ expected: "success" }] }, /Give one of tool, resource and prompt/],
  [{ steps: [add(1, { txt: "3" })] }, /Did you mean "text"/],
  [{ steps: [add(1, { text: { matches: "(" } })] }, /Mend the pattern/],
  [add(1, { text: "3" }), /put tool and expected in a list of "steps"/],
  [{ gate: "adversarial", tools: ["eraze"] }, /Did you mean "erase"/],
  [{ gate: "smoke", upstream: "node x.js" }, /It is for checks of a client/],
])("%j cannot run", async (config, message) => {
  const { code, stdout, stderr } = await check({ server: flawed("none"), ...config });
  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(message)]);
});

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
