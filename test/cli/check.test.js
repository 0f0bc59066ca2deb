import { describe, expect, test } from "vitest";
import { onCall, sharedServer } from "../support/server.js";
import { checker } from "./support/check.js";
import { at, fixture, user } from "./support/command.js";
import { controlsIn, HOSTILE } from "./support/hostile.js";
import { survivorsOf } from "./support/processes.js";

const server = sharedServer();
const check = checker(server);
const TOOL = { name: "run_configured_test_scenario" };
const client = (...flags) => ({ command: fixture("client.js", "--url", "{url}", ...flags) });
const stdio = { command: fixture("stdio-server.js") };
const FAILED = '{"jsonrpc":"2.0","id":"{{id}}","result":{"content":[],"isError":true}}';
const http = (url, more) => ({ transport: "streamable_http", url, ...more });

describe("a client", () => {
  test("that meets its expectations exits 0, on a private server", async () => {
    const me = user();
    me.write(
      "checks.yaml",
      `client: { command: ${JSON.stringify(client("--retry", "1100").command)} }
checks:
  - scenario: errors.tool_error
    expected: { outcome: tool_error, executions: 1, durationMs: { max: 30000 } }
  - name: waits as it is asked
    scenario: http.rate_limited:seconds
    params: { retryAfterSeconds: "1" }
    expected: { exit: 0, honouredRetryAfter: true, retryGapsMs: { min: 1000 } }
  - script:
      rules: [{ when: { method: tools/call }, do: [{ effect: error, code: 1, message: No }] }]
    expected: protocol_error
`,
    );
    const { code, stdout } = await me.run("check", "--config", "checks.yaml");
    expect(stdout.replace(/ \(\d+ ms\)/g, "")).toBe(
      "PASS  errors.tool_error\nPASS  waits as it is asked\nPASS  script\n\n3 checks: 3 met, 0 unmet.\n",
    );
    expect(code).toBe(0);
  });

  test("that falls short exits 1, and each reason is given", async () => {
    const { code, checks, summary, junit } = await check({
      client: client("--retry", "0"),
      checks: [
        { scenario: "baseline", expected: { outcome: "tool_error", durationMs: { max: 0 } } },
        { scenario: "stream.ends_unanswered:abort", expected: { executions: 1 } },
        { scenario: "errors.tool_error", params: { onInvocation: 2 }, expected: "success" },
        {
          scenario: "http.rate_limited",
          params: { retryAfterSeconds: 60 },
          expected: { output: { status: 429 }, honouredRetryAfter: true },
        },
        { scenario: "timeout.uncooperative_hang", timeout: 0.2, expected: {} },
        { scenario: "baseline", expected: "success" },
      ],
    });
    expect(checks.map(({ reasons }) => reasons)).toEqual([
      [
        "expected tool_error, observed success",
        expect.stringMatching(/^durationMs: expected at most 0, observed \d+$/),
      ],
      ["executions: expected 1, observed 2"],
      ["the fault was never reached"],
      ["honouredRetryAfter: expected true, observed false"],
      expect.arrayContaining(["the client was killed at the timeout"]),
      [],
    ]);
    expect([code, summary]).toEqual([1, { total: 6, met: 1, unmet: 5, errors: 0 }]);
    expect(junit).toContain('<testsuite name="checks.yaml" tests="6" failures="5" errors="0"');
    expect(junit).toMatch(
      /<testcase name="stream\.ends_unanswered:abort" .*><failure message="executions: expected 1, observed 2">/,
    );
  });

  test.each([
    ["scenario: errors.tool_eror\n    expected: success", /line 5: .*"errors\.tool_error"/],
    ["scenario: baseline\n    expected: { execution: 1 }", /line 6: .*Did you mean "executions"/],
  ])("is not started if a later check is wrong: %j", async (second, message) => {
    const me = user();
    const first = "client: { command: [touch, started] }\nchecks:\n  - scenario: baseline";
    me.write("checks.yaml", `${first}\n    expected: success\n  - ${second}\n`);
    expect(await me.run("check", at(server), "--config", "checks.yaml")).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
    expect(() => me.read("started")).toThrow("ENOENT");
  });
});

describe("a server", () => {
  test("on stdio is held to any of the five outcomes", async () => {
    const { code, checks } = await check({
      server: stdio,
      checks: [
        { tool: { name: "add", arguments: { a: 1, b: 2 } }, expected: "success" },
        { tool: { name: "fail", arguments: {} }, expected: "tool_error" },
        { tool: { name: "reject" }, expected: "protocol_error" },
        { tool: { name: "crash" }, expected: "transport_error" },
        { tool: { name: "hang" }, expected: "timeout", timeout: 1 },
      ],
    });
    expect(checks.map(({ status }) => status)).toEqual(Array(5).fill("met"));
    expect(checks[3].attempts[0].detail).toContain("Out of memory");
    expect(code).toBe(0);
  });

  test("is not taken to have failed as expected when the tool is misspelt", async () => {
    const { url } = await server.arm(onCall({ effect: "reply", body: FAILED }));
    const { checks, junit } = await check({
      server: http((await server.arm("baseline")).url),
      checks: [
        { server: http(url), tool: { name: "divde" }, expected: "tool_error" },
        { tool: { name: `${TOOL.name}s` }, expected: "protocol_error" },
        { tool: { name: "nothing" }, expected: ["tool_error", "protocol_error"] },
        { tool: { name: "nothing", listed: false }, expected: "protocol_error" },
        { name: "nothing (2)", tool: { ...TOOL, listed: false }, expected: "success" },
      ],
    });
    expect(checks.map(({ reasons }) => reasons)).toEqual([
      [expect.stringContaining(`"divde" is not listed by the server. It lists ${TOOL.name}.`)],
      [expect.stringContaining(`is not listed by the server. Did you mean "${TOOL.name}"?`)],
      [],
      [],
      [`the server lists the tool "${TOOL.name}"`],
    ]);
    const names = Array.from(junit.matchAll(/<testcase name="(nothing.*?)"/g), ([, name]) => name);
    expect(names).toEqual(["nothing", "nothing (3)", "nothing (2)"]);
  });

  test("is sent a word as YAML 1.2 reads it, with a warning if 1.1 reads it otherwise", async () => {
    const { checks, stderr } =
      await check(`server: ${JSON.stringify({ command: fixture("stdio-server.js") })}
usual: &usual { dry: yes, country: "no", day: 07 }
tool:
  name: add
  arguments: { <<: *usual, a: 1.0, b: 2, modes: [0644] }
expected: success
`);
    expect(checks[0].status).toBe("met");
    expect(stderr.trim().split("\n")).toEqual([
      expect.stringMatching(/line 2: tool\.arguments\.dry: yes is sent as "yes".* it is true\./),
      expect.stringMatching(/line 5: tool\.arguments\.modes.*: 0644 is sent as 644.* octal/),
    ]);
  });

  test("that hides a failure is unmet, in a file of one check", async () => {
    const tool = { name: "add", arguments: { a: 1, b: 2 } };
    expect(await check({ name: "sum", server: stdio, tool, expected: "tool_error" })).toMatchObject(
      {
        code: 1,
        stdout: expect.stringMatching(/^FAIL {2}sum .*\n +expected tool_error, observed success\n/),
      },
    );
  });

  test("over HTTP gets the token of auth_env, and is held to a status", async () => {
    const url = `${server.url}/mcp`;
    const signedIn = http(url, { auth_env: "TOKEN" });
    const run = await server.arm("version.modern_only");
    const { code, checks } = await check(
      {
        server: http(url),
        checks: [
          { server: signedIn, tool: TOOL, expected: "success" },
          { server: http(run.url), protocol: "2026-07-28", tool: TOOL, expected: "success" },
          { expected_http_status: 401 },
          { server: signedIn, expected_http_status: 401 },
        ],
      },
      { env: { TOKEN: server.token } },
    );
    expect(checks.map(({ reasons }) => reasons)).toEqual([
      [],
      [],
      [],
      ["expected HTTP 401, observed HTTP 200"],
    ]);
    expect(code).toBe(1);
  });

  test("that cannot be reached exits 2, and the other checks still run", async () => {
    const expecting = (where) => ({
      server: where,
      tool: { name: "fail" },
      expected: "tool_error",
    });
    const { code, checks, junit } = await check({
      checks: [
        expecting({ command: ["no-such-server"] }),
        expecting({ command: ["sh", "-c", "echo No module named mcp >&2"] }),
        expecting(http(server.url, { auth_env: "MISFIRE_TEST_UNSET" })),
        expecting(stdio),
      ],
    });
    expect(checks).toMatchObject([
      { status: "error", reasons: [expect.stringContaining('Cannot start "no-such-server"')] },
      { status: "error", reasons: [expect.stringMatching(/^Cannot connect.*No module named/)] },
      { status: "error", reasons: [expect.stringMatching(/MISFIRE_TEST_UNSET.* is not set/)] },
      { status: "met" },
    ]);
    expect([code, junit.match(/<error /g).length]).toEqual([2, 3]);
  });

  test("that never answers is ended, with all that it started", async () => {
    const me = user();
    const silent = { command: fixture("family.js", "pids") };
    const config = { server: silent, tool: TOOL, timeout: 3, expected: "success" };
    expect((await check(config, { me })).stdout).toContain("expected success, observed timeout");
    await expect.poll(() => survivorsOf(me.readJson("pids"))).toEqual([]);
  });

  test("has its text kept as text, in the terminal and the XML", async () => {
    const tool = { name: "reject", arguments: { message: HOSTILE } };
    const { stdout, junit } = await check({
      name: HOSTILE,
      server: stdio,
      tool,
      expected: "success",
    });
    expect(stdout).toMatch(/detail: .*PASS forged/);
    expect(stdout).not.toMatch(/^PASS/m);
    expect(controlsIn(stdout + junit)).toEqual([]);
    expect(junit.match(/<\w+/g)).toEqual(["<testsuites", "<testsuite", "<testcase", "<failure"]);
    expect(junit).not.toMatch(/]]>|&(?!#\d+;)/);
  });
});

describe("repeat", () => {
  const repeated = (run, more) => ({
    server: http(run.url),
    tool: TOOL,
    expected: "success",
    repeat: 10,
    concurrency: 5,
    ...more,
  });

  test("holds the share of passes to the bar, and never runs a failure again", async () => {
    const failingTwice = () => server.arm("errors.tool_error", { onInvocation: 4, times: 2 });
    const runs = [await failingTwice(), await failingTwice()];
    const { checks, stdout } = await check({
      checks: [
        repeated(runs[0], { bar: { passRate: "80%", p99Ms: 30_000 } }),
        repeated(runs[1], { bar: { passRate: 0.9 } }),
      ],
    });
    expect(checks.map(({ reasons }) => reasons)).toEqual([
      [],
      [
        "pass rate: expected at least 0.9, observed 8 of 10",
        "2× expected success, observed tool_error",
      ],
    ]);
    expect(checks[0].distribution).toMatchObject({ outcomes: { success: 8, tool_error: 2 } });
    expect(stdout).toMatch(/8 of 10 passed, 0 stalled: .*\n +min \d+ ms, p50 \d+ ms, p95/);
    for (const run of runs) expect((await run.facts()).calls).toBe(10);
  });

  test("counts a stalled attempt in the p99, whatever the bar", async () => {
    const run = await server.arm(onCall({ effect: "wait", ms: 60_000 }));
    const bar = { passRate: 0.1, p99Ms: 30_000 };
    const { code, checks } = await check(repeated(run, { timeout: 2, bar }));
    expect(checks[0]).toMatchObject({
      reasons: [expect.stringMatching(/^p99: expected at most 30000 ms, observed a stall/)],
      distribution: { passed: 9, stalled: 1 },
    });
    expect(code).toBe(1);
  });

  test("gives a client a fresh run each time", async () => {
    const each = { scenario: "errors.tool_error", expected: { outcome: "tool_error", calls: 1 } };
    const { checks } = await check({ client: client(), ...each, repeat: 3, concurrency: 3 });
    expect(checks[0].distribution).toMatchObject({ attempts: 3, passed: 3 });
  });
});
