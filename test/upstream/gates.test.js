// Each gate passes a sound server, and fails one with a planted defect.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { user } from "../cli/support/command.js";
import { check, flawed } from "./support.js";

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
  expect(checks[4].notes.join()).toMatch(/Not called, .*: erase/);
  expect(
    (await check({ server: flawed("none"), gate: "adversarial", tools: ["erase"] }, me)).code,
  ).toBe(0);
  expect(existsSync(me.path("erased"))).toBe(true);
});

test.each([
  [
    "smoke",
    "does-not-start",
    /initialize got nothing. The process exited with 1, and said: Error: No database/,
  ],
  ["smoke", "advertises-more", /prompts\/list got the error -32601/],
  ["conformance", "banner", /stdout has a line that is not an MCP message: Listening on stdio/],
  ["conformance", "bad-schema", /In the inputSchema of add, \/properties\/a\/type must be/],
  ["conformance", "misfit", /In the result of tools\/call of add, .*sum must be number/],
  [
    "conformance",
    "bad-block",
    /In the result of tools\/call of find, content.0 is {"type":"text"}/,
  ],
  ["conformance", "no-content", /In the result of tools\/call of find, content is missing/],
  ["conformance", "bad-progress", /In notifications\/progress, params.progress is "half"/],
  ["conformance", "ignores-unknown", /no_such_method got no answer/],
  ["scenario", "off-by-one", /steps\[0\], add: text: expected "3", observed "4"/],
  ["scenario", "misfit", /steps\[1\], add: structured: expected {"sum":4}, observed {"sum":"4"}/],
  ["scenario", "unchecked", /steps\[2\], add: expected protocol_error, observed success/],
  ["load", "shares-state", /pass rate: expected at least 1/],
  ["load", "wedges", /after the load, add: expected success, observed timeout/],
  [
    "adversarial",
    "long-crash",
    /find, query with 5001 characters: .*exited with 1, and said: RangeError.* The arguments were \{"query":"/,
  ],
  ["adversarial", "deep-hang", /add, a as lists nested 120 deep: tools\/call of add got no answer/],
  ["adversarial", "logs-errors", /stdout has a line that is not an MCP message: Bad numbers/],
])("%s fails a server that has the defect %s", async (gate, defect, reason) => {
  const timeout = ["ignores-unknown", "wedges", "deep-hang"].includes(defect) ? 3 : undefined;
  const { code, checks } = await check({ server: flawed(defect), timeout, ...GATES[gate] });
  expect([code, checks[0].reasons.join("\n")]).toEqual([1, expect.stringMatching(reason)]);
});

test("a limit of the server's parser is a note, and not a crash", async () => {
  const { code, checks } = await check({ server: flawed("shallow-parser"), ...GATES.adversarial });
  expect([code, checks[0].notes]).toEqual([
    0,
    expect.arrayContaining([expect.stringMatching(/nested 120 deep/)]),
  ]);
});

test.each([
  ["holds-lock", undefined, "Checked in"],
  ["works-long", 5, "find was still reporting progress"],
])("conformance has no finding for a server that %s", async (defect, timeout, note) => {
  const { code, findings, checks } = await check({
    server: flawed(defect),
    timeout,
    gate: "conformance",
  });
  expect([code, findings, checks[0].notes.join()]).toEqual([0, [], expect.stringContaining(note)]);
});

test("advice fails a gate only under --fail-on", async () => {
  const checks = [
    { server: flawed("any-tool"), ...GATES.conformance, protocol: "2025-06-18" },
    { server: flawed("unchecked"), ...GATES.adversarial },
  ];
  const run = async (...flags) => {
    const done = await check({ checks }, user(), ...flags);
    expect(done.findings.map(({ cause }) => cause)).toEqual(
      expect.arrayContaining(["server.unknown_tool", "server.accepts_invalid"]),
    );
    expect(done.stdout.includes("It passed with 1 finding")).toBe(!flags.includes("low"));
    return [done.code, ...done.checks.map(({ status }) => status)];
  };
  expect(await run()).toEqual([0, "met", "met"]);
  expect(await run("--fail-on", "medium")).toEqual([1, "unmet", "met"]);
  expect(await run("--fail-on", "low")).toEqual([1, "unmet", "unmet"]);
  const steps = await check(
    { server: flawed("none"), ...GATES.scenario },
    user(),
    "--fail-on",
    "low",
  );
  expect([steps.code, steps.stderr]).toEqual([
    2,
    expect.stringContaining("--fail-on is for the gates"),
  ]);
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
      expect(checks[0].notes.join()).toMatch(
        /Not called, .*list it under tools in a check file .*add, find/,
      );
    },
  );

  test("call a risky tool that is named", async () => {
    const { sent } = await requestsTo("marks-open-world", ["add"]);
    expect([sent.has("add"), sent.has("find")]).toEqual([true, false]);
  });

  test("only list with tools: [], and still find a flaw in the list", async () => {
    const { checks, sent } = await requestsTo("bad-schema", []);
    const used = ["add", "find", "erase", "misfire_no_such_tool", "resources/read"];
    expect([sent.has("tools/list"), used.filter((it) => sent.has(it))]).toEqual([true, []]);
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
  const { checks } = await check(config);
  const [first, same, other] = checks.map(({ attempts }) => attempts.map(({ probe }) => probe));
  expect(same).toEqual(first);
  expect(other).not.toEqual(first);
  expect(checks[3].reasons).toEqual([expect.stringMatching(/does not connect in 2026-07-28/)]);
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
  [{ steps: [add(1, { text: { matches: "(" } })] }, /Fix the pattern/],
  [add(1, { text: "3" }), /put tool and expected in a list of "steps"/],
  [{ gate: "adversarial", tools: ["eraze"] }, /Did you mean "erase"/],
  [{ gate: "smoke", upstream: "node x.js" }, /It is for checks of a client/],
])("%j cannot run", async (config, message) => {
  const { code, stdout, stderr } = await check({ server: flawed("none"), ...config });
  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(message)]);
});
