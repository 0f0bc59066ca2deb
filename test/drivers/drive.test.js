// The driver and its Python twin are held to the same tests.
import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "vitest";

const URL = "http://127.0.0.1/mcp";
const fixture = (name) => join(import.meta.dirname, "fixtures", name);
const PYTHONPATH = join(import.meta.dirname, "../../driver");
const hasPython =
  process.env.CI ||
  spawnSync("python3", ["-c", "import sys; assert sys.version_info >= (3, 10)"]).status === 0;

const call = (...tools) => ({ do: "call", calls: tools.map((tool) => ({ tool, arguments: {} })) });
const planOf = (steps, patienceMs = 50_000) =>
  JSON.stringify({
    timeoutMs: 1500,
    patienceMs,
    steps: [{ do: "connect" }, ...steps, { do: "close" }],
  });
const outcomes = ({ steps }) => steps.map(({ step, outcome }) => `${step} ${outcome}`);

describe.concurrent.for([
  ["JavaScript", [process.execPath, fixture("puppet.js")]],
  ["sync Python", ["python3", fixture("puppet.py")]],
  ["async Python", ["python3", fixture("puppet.py"), "async"]],
])("%s", ([language, [program, ...words]]) => {
  const it = test.skipIf(language !== "JavaScript" && !hasPython);
  const run = (env, ...args) =>
    new Promise((resolve) => {
      const options = { env: { ...process.env, PYTHONPATH, MCP_URL: URL, ...env }, maxBuffer: 1e8 };
      const [file, ...rest] = words;
      execFile(program, [file, ...args, ...rest], options, (error, stdout, stderr) => {
        const [hello, ...steps] = stdout.split("\n").filter(Boolean).map(JSON.parse);
        resolve({ code: error?.code ?? 0, hello, last: steps.pop(), steps, stdout, stderr });
      });
    });
  const follow = (steps, env, ...args) => run({ MISFIRE_PLAN: planOf(steps), ...env }, ...args);

  it("with no plan, it lists and calls twice, and stops at a failed list", async ({ expect }) => {
    const [healthy, broken] = await Promise.all([run(), run({ FAIL: "list" })]);
    expect(healthy).toMatchObject({
      code: 0,
      hello: { misfire: "driver", members: ["listResources", "signIn"] },
      last: { outcome: "success", stage: "call" },
      steps: [
        { misfire: "step", step: 0, outcome: "success", durationMs: expect.any(Number) },
        { step: 1, names: ["a", "b"] },
        { step: 2, call: 0, result: { message: "first" } },
        { step: 4 },
        { step: 5, call: 0, result: { message: "second" } },
        { step: 6, outcome: "success" },
      ],
    });
    expect(Math.abs(healthy.steps[0].startedAt - Date.now())).toBeLessThan(120_000);
    expect(outcomes(broken)).toEqual(["0 success", "1 error", "6 success"]);
    expect(broken).toMatchObject({ code: 1, last: { outcome: "error", stage: "list" } });
  });

  it("each step's ending is reported whole", async ({ expect }) => {
    const names = ["refuse", "target", "throw", "odd", "private", "large"];
    const others = [{ do: "listResources" }, { do: "listPrompts" }, { do: "dance" }];
    const steps = [...names.map((name) => call(name)), ...others];
    const report = await follow(steps, {}, `${URL}/argument`);
    expect(report).toMatchObject({ code: 1, last: { outcome: "tool_error" } });
    expect(report.steps.slice(1)).toMatchObject([
      { outcome: "tool_error", result: { isError: true } },
      { outcome: "success", result: { url: `${URL}/argument`, timeoutMs: 1500 } },
      { outcome: "error", error: expect.stringMatching(/outer\nCaused by: .*inner.*503.*later/) },
      { result: { bytes: "YWJj", text: "a\u2028b", set: [1], self: "[circular]" } },
      { outcome: "success" },
      { result: expect.toSatisfy((text) => text.length === 3_000_000) },
      { names: ["r"] },
      { outcome: "unsupported" },
      { outcome: "unsupported" },
      { outcome: "success" },
    ]);
    expect(report.stdout).not.toContain("\u2028");
  });

  it("the calls of a step are made together", async ({ expect }) => {
    const { steps } = await follow([call("wait", "release", "refuse")]);
    const calls = steps.filter(({ step }) => step === 1).sort((a, b) => a.call - b.call);
    expect(calls.map(({ outcome }) => outcome)).toEqual(["success", "success", "tool_error"]);
  });

  it("only a failed connect ends a plan early", async ({ expect }) => {
    const pause = { do: "pause", ms: 1, ifFailed: true };
    const steps = [{ do: "list" }, pause, call("echo"), pause];
    const [connect, list] = await Promise.all(
      ["connect", "list"].map((FAIL) => follow(steps, { FAIL })),
    );
    expect(outcomes(connect)).toEqual(["0 error", "5 success"]);
    expect(connect.last).toMatchObject({ stage: "connect", error: expect.stringMatching(/today/) });
    expect(outcomes(list)).toEqual(["0 success", "1 error", "2 success", "3 success", "5 success"]);
  });

  it("a hang ends its step, and a crash ends the plan", async ({ expect }) => {
    const steps = [call("hang"), call("crash"), call("echo")];
    const report = await run({ MISFIRE_PLAN: planOf(steps, 2500) });
    expect(outcomes(report)).toEqual(["0 success", "1 hang", "2 crash"]);
    expect(report).toMatchObject({
      code: 1,
      last: { outcome: "crash", error: expect.stringContaining("nobody caught this") },
    });
  });

  it("the last line tells a timeout from other errors", async ({ expect }) => {
    const report = await follow([call("slow")]);
    expect(report).toMatchObject({ code: 1, last: { outcome: "timeout", stage: "call" } });
  });

  test.runIf(language === "JavaScript")(
    "only an error's own message can tell a timeout",
    async ({ expect }) => {
      const { last } = await follow([call("throw"), call("slow")]);
      expect(last).toEqual({
        outcome: "error",
        stage: "call",
        error: "outer",
        next: "timeout",
        nextError: "Request timed out",
      });
    },
  );

  it.for([
    [{ MCP_URL: "" }, /URL as the first argument, or in MCP_URL/],
    [{ MISFIRE_PLAN: "{" }, /MISFIRE_PLAN must be JSON/],
    [{ MISFIRE_PLAN: "[]" }, /MISFIRE_PLAN must be JSON/],
  ])("%j is refused", async ([env, message], { expect }) => {
    const stderr = expect.stringMatching(message);
    expect(await run(env)).toMatchObject({ code: 2, stdout: "", stderr });
  });
});
