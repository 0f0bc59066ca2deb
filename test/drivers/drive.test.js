// The driver and its Python twin are held to the same tests, under the runner of a sweep.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "vitest";
import { ProgramLauncher } from "../../cli/attempt/program.ts";
import { LIST, planOf } from "../../core/plan.ts";
import { hasPython, python } from "../cli/support/python.js";

const URL = "http://127.0.0.1/mcp";
const fixture = (name) => join(import.meta.dirname, "fixtures", name);

const call = (...tools) => ({
  do: "call",
  calls: tools.map((tool) => ({ tool, arguments: { tool } })),
});
const hide = (text) => text.replaceAll("secret", "***");
const outcomes = ({ actions }) => actions.map((it) => `${it.do} ${it.outcome}`);

describe.concurrent.for([
  ["JavaScript", [process.execPath, fixture("puppet.js")], []],
  ["sync Python", python(fixture("puppet.py")), []],
  ["async Python", python(fixture("puppet.py")), ["async"]],
])("%s", ([language, puppet, mode]) => {
  const it = test.skipIf(language !== "JavaScript" && !hasPython);

  /** Gives the evidence, with the `output` and `exit` that a check is held to. */
  async function follow(steps, { fail = "", args = [], timeoutMs = 30_000, url = URL } = {}) {
    const launcher = new ProgramLauncher({
      command: ["env", `FAIL=${fail}`, ...puppet, ...args, ...mode],
      transport: "http",
      timeoutMs: 120_000,
      roomForPlan: true,
    });
    const plan = planOf(steps, { opening: [], timeoutMs });
    const { evidence, result } = await launcher.run({ url, plan, hide });
    launcher.close();
    return { ...evidence, ...result([]) };
  }

  it("it says what it is, and a failed list ends a plan that needs it", async ({ expect }) => {
    const steps = [LIST, call("echo")];
    const [healthy, broken] = await Promise.all([follow(steps), follow(steps, { fail: "list" })]);
    expect(healthy).toMatchObject({
      exit: 0,
      can: ["ping", "listResources", "signIn"],
      own: ["paging"],
      library: { name: "puppet", version: "1" },
      output: { outcome: "success", stage: "call" },
      actions: [
        { do: "connect", outcome: "success" },
        { result: [{ name: "a" }, { name: "b" }] },
        { result: { tool: "echo" } },
        { do: "close", outcome: "success" },
      ],
    });
    expect(outcomes(broken)).toEqual(["connect success", "list error", "close success"]);
    expect(broken).toMatchObject({ exit: 1, output: { outcome: "error", stage: "list" } });
  });

  it("each step's ending is reported whole", async ({ expect }) => {
    const names = ["refuse", "target", "throw", "odd", "private", "large"];
    const steps = [
      ...names.map((name) => call(name)),
      { do: "listResources" },
      { do: "listPrompts" },
    ];
    const report = await follow(steps, { args: [`${URL}/argument`] });
    expect(report).toMatchObject({ exit: 1, outcome: "tool_error" });
    expect(report.actions.slice(1)).toMatchObject([
      { outcome: "tool_error", result: { isError: true } },
      { outcome: "success", result: { url: `${URL}/argument`, timeoutMs: 30_000 } },
      { outcome: "error", error: expect.stringMatching(/outer\nCaused by: .*inner.*503.*later/) },
      { result: { bytes: "YWJj", text: "a\u2028b", set: [1], self: "[left out]" } },
      { outcome: "success" },
      { result: expect.toSatisfy((text) => text.length === 3_000_000) },
      { result: [{ name: "r" }] },
      { outcome: "unsupported" },
      { outcome: "success" },
    ]);
  });

  it("Misfire fills in its forms, and signs in at the run's own pages", async ({
    expect,
    onTestFinished,
  }) => {
    const pages = {
      "/secret/in": "http://127.0.0.1/callback?code=c&state=s",
      "/denied": "http://127.0.0.1/callback?error=access_denied",
    };
    const server = createServer(({ url }, response) =>
      response.writeHead(pages[url] ? 302 : 404, pages[url] && { location: pages[url] }).end(),
    ).listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}`;

    const properties = {
      count: { type: "integer", minimum: 2 },
      days: { type: "array", items: { anyOf: [{ const: "monday" }] } },
      size: { type: "string", default: "large" },
    };
    const asked = [
      ["form", { form: { requestedSchema: { properties } } }],
      ["form", { form: { mode: "url" } }],
      ...["/secret/in", "/denied", "/gone"].map((path) => ["browse", { page: url + path }]),
      ["browse", { page: url.replace("http", "https") }],
    ];
    const calls = asked.map(([tool, args]) => ({ tool, arguments: args }));
    const { actions } = await follow([{ do: "call", calls }], { url, fail: "signIn" });
    expect(actions.slice(1, -1).map(({ result, error }) => result ?? error)).toEqual([
      { action: "accept", content: { count: 2, days: ["monday"] } },
      { action: "accept" },
      { url: pages["/secret/in"], code: "c", state: "s" },
      expect.stringContaining("Authorization failed: access_denied"),
      expect.stringContaining("The authorization endpoint answered 404"),
      expect.stringContaining("Misfire opens only its own pages"),
    ]);
  });

  it("a result whose status is error is a tool's error", async ({ expect }) => {
    const calls = [{ tool: "echo", arguments: { status: "error" } }];
    expect(await follow([{ do: "call", calls }])).toMatchObject({ exit: 1, outcome: "tool_error" });
  });

  it("the calls of a step are made together", async ({ expect }) => {
    const report = await follow([call("wait", "release", "refuse")]);
    expect(outcomes(report).slice(1, -1)).toEqual([
      "call success",
      "call success",
      "call tool_error",
    ]);
  });

  it("its lines stay whole while other calls ask, answer and print", async ({ expect }) => {
    const form = { tool: "form", arguments: { form: { mode: "url" } } };
    const calls = [...call("log", "large", "log", "large", "log").calls, ...Array(50).fill(form)];
    const { actions } = await follow([{ do: "call", calls }]);
    expect(actions.slice(1, -1).map(({ outcome }) => outcome)).toEqual(calls.map(() => "success"));
  });

  it("a failed connect ends a plan early, and a pause may be for failures only", async ({
    expect,
  }) => {
    const pause = { do: "pause", ms: 1, ifFailed: true };
    const steps = [{ do: "list" }, pause, call("echo"), pause];
    const [connect, list] = await Promise.all(
      ["connect", "list"].map((fail) => follow(steps, { fail })),
    );
    expect(outcomes(connect)).toEqual(["connect error", "close success"]);
    expect(connect.output).toMatchObject({
      stage: "connect",
      error: expect.stringMatching(/today/),
    });
    expect(list.actions.map((it) => it.do)).toEqual(["connect", "list", "pause", "call", "close"]);
  });

  it("a client that cannot be made has failed to connect", async ({ expect }) => {
    expect((await follow([call("echo")], { fail: "open" })).actions).toMatchObject([
      { do: "connect", outcome: "error", error: expect.stringContaining("No open today") },
    ]);
  });

  it("a hang ends its step, and a crash ends the plan and keeps its error", async ({ expect }) => {
    const report = await follow([call("hang"), call("crash"), call("echo")], { timeoutMs: 1500 });
    expect(outcomes(report)).toEqual(["connect success", "call hang", "call crash"]);
    const error = expect.stringContaining("nobody caught this");
    expect(report).toMatchObject({
      exit: 1,
      ended: { uncaught: error },
      output: { outcome: "crash", error },
    });
  });

  it("a check is told a timeout from other errors", async ({ expect }) => {
    const report = await follow([call("slow")]);
    expect(report).toMatchObject({ exit: 1, output: { outcome: "timeout", stage: "call" } });
  });

  if (language === "JavaScript")
    it("only an error's own message can tell a timeout", async ({ expect }) => {
      expect((await follow([call("throw"), call("slow")])).output).toEqual({
        outcome: "error",
        stage: "call",
        error: "outer",
        next: "timeout",
        nextError: "Request timed out",
      });
    });

  if (language === "async Python")
    it.for([
      ["escape", "Escape: past every handler"],
      ["quit", "SystemExit: from the background"],
    ])("%s, which is no Exception, is a crash", async ([tool, uncaught], { expect }) => {
      const report = await follow([call(tool)]);
      expect(outcomes(report)).toEqual(["connect success", "call crash"]);
      expect(report.ended.uncaught).toContain(uncaught);
    });

  it("run by hand, it says how it is meant to be run", async ({ expect }) => {
    const [program, ...words] = [...puppet, ...mode];
    const ended = await new Promise((resolve) => {
      execFile(program, words, (error, _, stderr) => resolve([error?.code, stderr])).stdin.end();
    });
    expect(ended).toEqual([2, expect.stringContaining('Run "misfire sweep -- COMMAND"')]);
  });
});
