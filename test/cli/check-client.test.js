import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectationsSchema } from "../../cli/check/expectations.ts";
import { unmetBy } from "../../cli/check/unmet.ts";
import { sharedAccount } from "../support/account.js";
import { TOOL } from "../support/peer.js";
import { checker } from "./support/check.js";
import { at, fixture, ROOT, user } from "./support/command.js";

const server = sharedAccount();
const check = checker(server);
const client = (...flags) => ({ command: fixture("client.js", "--url", "{url}", ...flags) });
const reasonsOf = ({ checks }) => checks.map(({ reasons }) => reasons);

test("a pattern makes a check of each case, and skips those that do not apply", async () => {
  const expected = ["tool_error", "success"];
  const { code, checks, summary, junit } = await check({
    client: client(),
    checks: [
      { name: "odd", scenario: "result.{false_*,missing_result_type}", expected },
      { scenario: "errors.tool_error", description: "Ours", expected: { outcome: expected } },
    ],
  });
  expect(checks).toMatchObject([
    { name: "odd: result.false_success", status: "met" },
    { name: "odd: result.missing_result_type", status: "skipped", reasons: [expect.any(String)] },
    { name: "errors.tool_error", description: "Ours", status: "met" },
  ]);
  expect([code, summary]).toEqual([0, { total: 3, met: 2, unmet: 0, errors: 0, skipped: 1 }]);
  expect(junit).toContain("<skipped message=");
});

test("tools come from a file beside the checks, and each has its own counts", async () => {
  const me = user();
  me.write("tools.json", { result: { tools: [{ name: "order" }, { name: "refund" }] } });
  const tools = { order: { calls: 2, executions: { max: 1 } }, refund: { calls: 0 } };
  const config = {
    client: client("--tool", "order", "--retry", "0"),
    tools: "tools.json",
    scenario: "stream.ends_unanswered:abort",
    expected: { tools, inexact: [] },
  };
  expect(reasonsOf(await check(config, { me }))).toEqual([
    ["tools.order.executions: expected at most 1, observed 2"],
  ]);
});

test("a rule that was warned of and never fired leaves a check unmet", async () => {
  const done = await check(`client: ${JSON.stringify(client())}
script:
  rules:
    - when: { method: tool/call }
      do: [{ effect: reply, status: 502, execute: true }]
    - when: { method: tools/call }
      do: [{ effect: edit, fields: { n: "{{invocaton}}" } }]
    - when: { method: tools/call, nth: 9 }
      do: [{ effect: cut }]
expected: { executions: 1 }
`);
  expect(reasonsOf(done)).toEqual([["rules[0] has a warning, and never fired"]]);
  expect(done.stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/^Warning: checks\.yaml, line 4: script\.rules\[0\]\.when\.method: /),
    expect.stringMatching(/^Warning: checks\.yaml, line 7: .*\{\{invocation\}\}/),
  ]);
  expect(done.checks[0].warnings).toHaveLength(2);
});

test.each([
  [{ scenario: "straem.*" }, /line 3: scenario: "straem\.\*" matches no case/],
  [
    { scenario: "framing.sse:cr", params: { kind: "crlf" } },
    /line 4: params\.kind: Got "crlf", but/,
  ],
  [{ scenario: "baseline", tools: "none.json" }, /Cannot read none\.json: there is no such file/],
  [
    { scenario: "baseline", expected: { tools: { ordr: { calls: 0 } } } },
    /tools\.ordr: Unknown key/,
  ],
  [
    { scenario: "baseline", expected: { mistakes: { early_resum: 0 } } },
    /Did you mean "early_resume"/,
  ],
  [
    { scenario: "baseline", expected: { findings: ["hang", "no_recovry"] } },
    /line 2: expected\.findings\[1\]: .*Did you mean "no_recovery"/,
  ],
  [{ scenario: "baseline", expected: { findings: 0 } }, /findings: Got 0\. Give "none", or a list/],
  [{ scenario: "baseline", concurrency: 2 }, /line 4: concurrency: With --current/],
])("%j is refused with its line", async (own, message) => {
  const me = user();
  const members = Object.entries({ client: client(), expected: "success", ...own });
  me.write("a.yaml", members.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join("\n"));
  expect(await me.run("check", at(server), "--config", "a.yaml", "--current")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test("--current checks a client that knows one URL, and puts the run back", async () => {
  await server.api.use({ scenario: "framing.sse:crlf" });
  const gateway = { command: fixture("client.js", "--url", (await server.api.me()).link) };
  const config = { client: gateway, scenario: "errors.tool_error", expected: "tool_error" };
  expect((await check(config, { flags: ["--current"] })).code).toBe(0);
  expect(await server.api.run("current")).toMatchObject({ params: { kind: "crlf" } });
});

test("a driver follows the case's plan, on the tool that the check aims at", async () => {
  const done = await check({
    client: { command: [process.execPath, join(ROOT, "clients/drivers/careful.js")] },
    scenario: "errors.tool_error",
    tools: [{ name: "search" }, { name: "order" }],
    params: { tool: "order" },
    expected: { outcome: "tool_error", tools: { order: { calls: 3 } }, mistakes: 0 },
  });
  expect(reasonsOf(done)).toEqual([[]]);
});

/** The reasons for a real run's facts, with some of them replaced. */
async function reasonsFor(expected, changed) {
  const run = await server.arm("baseline");
  await run.peer().call();
  const { facts, ...rest } = await server.api.run(run.id);
  const expectations = expectationsSchema(facts, {}).parse(expected);
  return unmetBy({ exit: 0 }, { ...rest, facts: { ...facts, ...changed } }, expectations);
}

const DUE = { calls: 2, dueExecutions: 1, tools: { [TOOL]: { calls: 2, executions: 1 } } };
const STILL_DUE = expect.stringMatching(/so far, with 1 call still due to run\. Shorten the delay/);

test.each([
  [{ executions: 1 }, DUE, [STILL_DUE]],
  [{ executions: 2 }, DUE, [STILL_DUE]],
  [{ executions: { min: 1, max: 2 }, calls: 2 }, DUE, []],
  [{ executions: 0 }, DUE, ["executions: expected 0, observed 1"]],
  [{ repeatedExecutions: 0 }, DUE, []],
  [{ repeatedExecutions: 0 }, { ...DUE, retries: 1 }, [STILL_DUE]],
  [{ tools: { [TOOL]: { executions: 1 } } }, DUE, [STILL_DUE]],
  [{ tools: { [TOOL]: { executions: 1 } } }, { dueExecutions: 1 }, []],
  [
    { retries: 0, calls: 1 },
    { inexact: ["retries"] },
    [expect.stringMatching(/^retries: cannot be judged/)],
  ],
  [
    { tools: { [TOOL]: { calls: 1 } } },
    { inexact: ["tools"] },
    [expect.stringContaining("cannot be judged")],
  ],
  [{ inexact: [] }, { inexact: ["retries"] }, ['inexact: expected [], observed ["retries"]']],
  [
    { mistakes: {} },
    { mistakes: { early_resume: 2 } },
    ["mistakes: expected 0, observed 2 (early_resume)"],
  ],
  [
    { mistakes: { early_resume: { max: 2 }, token_in_query: 0 } },
    { mistakes: { early_resume: 2 } },
    [],
  ],
])("%j, against the facts %j", async (expected, changed, reasons) => {
  expect(await reasonsFor(expected, changed)).toEqual(reasons);
});

test("a call that is still due to run when the client has gone leaves executions unmet", async () => {
  const giveUp = `fetch(process.env.MCP_URL, {
    method: "POST",
    headers: { accept: "application/json, text/event-stream", "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "${TOOL}" } }),
    signal: AbortSignal.timeout(2000),
  }).catch(() => {})`;
  const done = await check({
    client: { command: [process.execPath, "-e", giveUp] },
    scenario: "timeout.uncooperative_hang",
    expected: { executions: 0 },
  });
  expect(reasonsOf(done)).toEqual([[STILL_DUE]]);
});

describe("a check that expects findings", () => {
  const resending = { command: fixture("driver.js", "--resend") };
  const scenario = "stream.ends_unanswered:abort";

  test("is met by just those, named by code or by cause", async () => {
    const { code, checks, findings, stdout } = await check({
      client: resending,
      checks: [
        { scenario: "errors.tool_error", expected: { findings: "none" } },
        { scenario, expected: { findings: ["repeated_execution"] } },
        { scenario, expected: { findings: ["resends_call"], retries: 1 } },
        { name: "strict", scenario, expected: { findings: "none" } },
        { scenario: "errors.tool_error", expected: { findings: ["hang"] } },
      ],
    });
    expect(reasonsOf({ checks })).toEqual([
      [],
      [],
      [],
      [expect.stringMatching(/^findings: did not expect .*repeated_execution, resends_call/)],
      ["findings: expected hang, which did not show"],
    ]);
    expect(findings).toMatchObject([{ cause: "resends_call", cases: [scenario, "strict"] }]);
    expect([code, stdout]).toEqual([1, expect.stringContaining(findings[0].title)]);
  });

  test("is not met by a case that cannot be judged", async () => {
    const config = { client: client(), scenario, expected: { findings: "none" } };
    expect(reasonsOf(await check(config))).toEqual([
      [expect.stringMatching(/^findings: Could not be judged\. \w/)],
    ]);
  });

  test("takes a script that says what it expects", async () => {
    const reply = { effect: "reply", status: 502, execute: true };
    const rules = [{ when: { method: "tools/call", nth: 1 }, do: [reply] }];
    const script = { rules, expects: ["runs_once"] };
    const expected = { findings: ["repeated_execution"] };
    expect(reasonsOf(await check({ client: resending, script, expected }))).toEqual([[]]);
  });
});

test("{model} gives a check's client the stand-in model", async () => {
  const agent = join(ROOT, "test/agents/fixtures/openai-agents.js");
  const done = await check({
    client: { command: [process.execPath, agent, "{model}/v1"] },
    checks: [
      { scenario: "baseline", expected: { outcome: "success", faults: 0 } },
      { scenario: "errors.tool_error", expected: { findings: "none", calls: 3 } },
    ],
  });
  expect([done.code, reasonsOf(done)]).toEqual([0, [[], []]]);
});

test("the JSON always has findings, and JUnit counts skipped tests only in a suite", async () => {
  const config = { client: client(), scenario: "baseline", expected: "success" };
  const { findings, junit } = await check(config);
  expect(findings).toEqual([]);
  expect(junit.match(/<\w+(?=[^>]* skipped=)/g)).toEqual(["<testsuite"]);
});

test("a driver that dies after its plan has crashed, and meets no expectation of a success", async () => {
  const dying = `${fixture("driver.js")
    .map((word) => `'${word}'`)
    .join(" ")}; exit 3`;
  const { checks } = await check({
    client: { command: ["sh", "-c", dying] },
    scenario: "baseline",
    expected: "success",
  });
  expect(checks).toMatchObject([{ status: "unmet", attempts: [{ observed: "crash" }] }]);
});
