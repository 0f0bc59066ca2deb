import { existsSync, readdirSync } from "node:fs";
import { afterEach, describe, expect, test } from "vitest";
import { until } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import { at, fixture, user } from "./support/command.js";
import { controlsIn, HOSTILE } from "./support/hostile.js";
import { Limiter } from "./support/limiter.js";
import { descendantsOf, survivorsOf } from "./support/processes.js";
import { proxy } from "./support/proxy.js";

const limiter = new Limiter();
const server = sharedServer({}, limiter.adjust);
const client = (...flags) => fixture("client.js", ...flags);
const shell = (script) => ["sh", "-c", script];

/** Sweeps the shared server, and gives the cases of the JSON report beside the output. */
async function sweep(flags, command, me = user()) {
  const done = await me.run("sweep", at(server), "--json", "out.json", flags, "--", command);
  return { ...done, ...(existsSync(me.path("out.json")) && me.readJson("out.json")) };
}

test("it runs the client once a case, and sets what it did beside what is correct", async () => {
  const only = "baseline,errors.tool_error,stream.ends_unanswered:abort,catalog.facet_unavailable";
  const { cases, stdout, stderr, code } = await sweep(["--only", only], client("--retry", "0"));
  expect(cases).toMatchObject([
    {
      id: "baseline",
      reached: true,
      client: { exit: 0, outcome: "success", durationMs: expect.any(Number) },
      facts: { calls: 1, faults: 0 },
    },
    { id: "errors.tool_error", reached: true, client: { exit: 3, outcome: "tool_error" } },
    {
      id: "stream.ends_unanswered:abort",
      scenario: "stream.ends_unanswered",
      params: { kind: "abort" },
      facts: { executions: 2, retries: 1 },
    },
    { id: "catalog.facet_unavailable", reached: false, client: { outcome: "success" } },
  ]);
  expect(stderr.match(/^\[\d\/4\] /gm)).toHaveLength(4);
  expect(stdout).toMatch(/^stream\.ends_unanswered:abort +success, exit 0, 2 executions, 1 retry/m);
  expect(stdout).toMatch(/^catalog\.facet_unavailable +not reached, success/m);
  expect(stdout).toMatch(/^stream\.ends_unanswered:abort .* Notices at once/m);
  expect(stdout).toContain("The client reached 3 of 4 cases.");
  expect(code).toBe(0);
});

test("by default it takes every case, each in a run of its own, with short delays", async () => {
  const me = user();
  const { cases, stdout } = await sweep([], shell('echo "$MCP_URL" >> urls'), me);
  const catalog = (await server.api.scenarios()).flatMap((each) => each.cases);
  expect(cases.map(({ id }) => id)).toEqual(catalog.map(({ id }) => id));
  expect(new Set(me.read("urls").trim().split("\n")).size).toBe(catalog.length);
  expect(cases.filter(({ reached }) => reached)).toEqual([]);
  expect(cases.find(({ id }) => id === "timeout.uncooperative_hang").params).toEqual({
    hangDurationMs: 4000,
  });
  expect(stdout).toContain("No request arrived. Give the client its URL with {url} or MCP_URL.");
});

test("a client that crashes as it starts is quoted by its error", async () => {
  const { stdout } = await sweep(["--only", "baseline"], [process.execPath, "missing.js"], user());
  expect(stdout).toMatch(
    /No request arrived\. The client said: Error: Cannot find module .*missing/,
  );
});

test("--only and --skip choose cases, and {url} is filled in inside a word", async () => {
  const flags = ["--only", "framing.*", "--skip", "framing.{sse,unicode}", "--skip", "*:gzip"];
  const { cases } = await sweep(flags, shell('test "--to={url}" = "--to=$MCP_URL"'));
  expect(cases).toMatchObject([
    { id: "framing.compressed:false_gzip", client: { exit: 0, outcome: null } },
    { id: "framing.slow_drip", client: { exit: 0 } },
  ]);
});

test("--concurrency is how many clients run at once", async () => {
  const me = user();
  // Each waits until two have begun, so one at a time would never end.
  const script =
    "echo + >> log; until [ $(grep -c + log) -ge 2 ]; do sleep 0.05; done; echo - >> log";
  await sweep(["--only", "baseline", "--repeat", "6", "--concurrency", "2"], shell(script), me);
  let running = 0;
  const levels = [...me.read("log").replaceAll("\n", "")].map((sign) =>
    sign === "+" ? ++running : --running,
  );
  expect([levels.length, Math.max(...levels)]).toEqual([12, 2]);
});

test("--repeat keeps every attempt, and counts those that are alike", async () => {
  const flags = ["--only", "baseline", "--repeat", "3", "--concurrency", "1"];
  const { cases, stdout } = await sweep(flags, shell("mkdir first"));
  expect(cases[0].attempts.map(({ client }) => client.exit)).toEqual([0, 1, 1]);
  expect(stdout).toContain("1× not reached, exit 0; 2× not reached, exit 1");
});

test("--current goes through the account's one URL, with --tools, and puts back what was there", async () => {
  const me = user();
  const before = await server.api.use({ scenario: "http.html_error", params: { status: 504 } });
  const result = { content: [{ type: "text", text: "order {{invocation}}" }] };
  const { cases } = await sweep(
    ["--only", "baseline,errors.jsonrpc_error", "--current", "--tools"].concat(
      me.write("tools.json", [{ name: "create_order", result }]),
    ),
    client("--url", before.url, "--tool", "create_order"),
    me,
  );
  expect(cases).toMatchObject([
    { reached: true, client: { output: { outcome: "success", text: "order 1" } } },
    { reached: true, client: { outcome: "protocol_error" } },
  ]);
  expect((await server.api.run("current")).script).toEqual(before.script);
});

test("--current puts back what was there after Ctrl-C too", async () => {
  const me = user();
  await server.api.use({ scenario: "http.html_error" });
  const command = me.start("sweep", at(server), "--current", "--", fixture("family.js", "pids"));
  await until(() => existsSync(me.path("pids")));
  expect((await server.api.run("current")).scenario).toBe("baseline");

  expect((await command.pressCtrlC()).code).toBe(130);
  expect((await server.api.run("current")).scenario).toBe("http.html_error");
  await expect.poll(() => survivorsOf(me.readJson("pids"))).toEqual([]);
});

test("--baseline fails on a change of behaviour, and not on timings or new cases", async () => {
  const me = user();
  const only = ["--only", "errors.connection_close"];
  const { cases } = await sweep(only, client(), me);
  cases[0].client.durationMs += 60_000;
  const flags = [...only, "--baseline", me.write("before.json", { cases })];

  expect(await sweep([...flags, "--only", "baseline"], client(), me)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Compared 1 case with the baseline: 0 changes."),
  });
  const retrying = await sweep(flags, client("--retry", "0"), me);
  expect(retrying.code).toBe(1);
  expect(retrying.stdout.trimEnd().split("\n").slice(-3)).toEqual([
    "  errors.connection_close: exit was 3, now 0",
    "  errors.connection_close: outcome was transport_error, now success",
    "  errors.connection_close: executions was 0, now 1",
  ]);
  expect((await sweep(flags, ["true"], me)).stdout).toContain("reached was true, now false");
});

test("a client's text stays text in the terminal and the HTML, and its key stays out", async () => {
  const me = user();
  me.write("line.json", JSON.stringify({ outcome: HOSTILE }));
  const { stdout, stderr, cases } = await sweep(
    ["--only", "baseline", "--html", "reports/sweep.html"],
    shell('cat line.json; printf "\\033[31m<img src=x> $MCP_URL" >&2; exit 1'),
    me,
  );
  const html = me.read("reports/sweep.html");
  expect(cases[0].client).toMatchObject({
    outcome: HOSTILE,
    stderr: `\u001b[31m<img src=x> ${server.url}/mcp/<key>`,
  });
  expect(controlsIn(stdout + stderr + html)).toEqual([]);
  expect(stdout + stderr).not.toMatch(/^PASS/m);
  expect(html).toContain("&#60;script&#62;alert(1)");
  expect(html).not.toMatch(/<(script|img|link)|url\(/);
});

describe("no process is left", () => {
  test("by a client that is killed at the timeout", async () => {
    const me = user();
    const flags = ["--only", "baseline", "--timeout", "3"];
    const { cases, stdout } = await sweep(flags, fixture("family.js", "pids"), me);
    expect(cases[0].client.exit).toBeNull();
    expect(stdout).toContain("It was killed at the timeout in 1.");
    await expect.poll(() => survivorsOf(me.readJson("pids"))).toEqual([]);
  });

  test("by a client that exits before its child", async () => {
    const me = user();
    const { cases } = await sweep(["--only", "baseline"], shell("sleep 120 & echo $! > pid"), me);
    expect(cases[0].client.exit).toBe(0);
    await expect.poll(() => survivorsOf([{ pid: me.readJson("pid") }])).toEqual([]);
  });

  test.each([
    ["Ctrl-C", 130, (command) => command.pressCtrlC()],
    ["SIGTERM", 143, (command) => command.stop("SIGTERM")],
  ])("after %s, and no file of the private server", async (_, code, interrupt) => {
    const me = user();
    const command = me.start("sweep", "--concurrency", "1", "--", fixture("family.js", "pids"));
    await until(() => existsSync(me.path("pids")), 50_000);
    const family = descendantsOf(command.pid);
    expect(family.map((each) => each.command).join()).toMatch(/workerd.*family\.js/);

    expect((await interrupt(command)).code).toBe(code);
    await expect.poll(() => survivorsOf(family)).toEqual([]);
    expect(readdirSync(me.path("tmp"))).toEqual([]);
  });
});

describe("a hosted copy's rate limit", () => {
  afterEach(() => {
    limiter.refuses = () => false;
  });

  /** The server asks for the rest of the minute. On the way, that becomes `seconds`. */
  const askingToWait = (seconds) =>
    proxy(server, (answer, response) => {
      const { statusCode, headers } = answer;
      if (headers["misfire-refused"]) headers["retry-after"] = seconds;
      answer.pipe(response.writeHead(statusCode, headers));
    });

  test("is waited out, and never taken for the case's fault", async () => {
    // The first client gets through. The second is refused, and so is the sweep's question.
    const arrivals = [];
    limiter.refuses = () => [2, 3].includes(arrivals.push(Date.now()));
    const flags = [...at(await askingToWait(1)), "--concurrency", "1"];
    const { cases, stderr } = await sweep(
      [...flags, "--only", "baseline,errors.tool_error"],
      client(),
    );
    expect(cases).toMatchObject([
      { client: { outcome: "success" } },
      { client: { outcome: "tool_error" }, facts: { requests: 1 } },
    ]);
    expect(stderr).toContain("The server's rate limit was reached. Waiting 1 s.");
    expect(arrivals).toHaveLength(4);
    expect(arrivals[3] - arrivals[2]).toBeGreaterThanOrEqual(1000);
  });

  test("marks a case that it refuses in every try", async () => {
    limiter.refuses = () => true;
    const flags = [...at(await askingToWait(0)), "--only", "baseline"];
    const { cases, stdout } = await sweep(flags, client());
    expect(cases).toMatchObject([{ rateLimited: true, facts: { executions: 0 } }]);
    expect(stdout).toContain("RATE LIMITED");
  });

  test("stops the sweep if it will last for hours", async () => {
    limiter.refuses = () => true;
    expect(await sweep(at(await askingToWait(7200)), client())).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("has passed the limit"),
    });
  });
});

test.each([
  [["--only", "strem.*"], /--only "strem\.\*" matches no case/],
  [["--timeout", "5s"], /Give a number of seconds above 0/],
  [["--baseline", "none.json"], /Cannot read none\.json: there is no such file/],
  [["--html", "."], /Cannot write \. \(it is a folder\)/],
  [[], /Cannot start "no-such-client": there is no such program/],
])("it refuses %j before any client has run", async (flags, message) => {
  expect(await sweep(flags, ["no-such-client"])).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
