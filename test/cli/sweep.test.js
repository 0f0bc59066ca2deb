import { existsSync, readdirSync } from "node:fs";
import { afterEach, describe, expect, test } from "vitest";
import { until } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import { at, fixture, user } from "./support/command.js";
import { Limiter } from "./support/limiter.js";
import { descendantsOf, survivorsOf } from "./support/processes.js";
import { proxy } from "./support/proxy.js";
import { CLIENT, client, driver, shell, sweeper, unwrapped } from "./support/sweep.js";

const limiter = new Limiter();
const server = sharedServer({}, limiter.adjust);
const sweep = sweeper(server);

test("it runs the client once a case, and --table says what it did in each", async () => {
  const only = "baseline,errors.tool_error,stream.ends_unanswered:abort,catalog.facet_unavailable";
  const { cases, stdout, code } = await sweep(["--only", only, "--table"], client("--retry", "0"));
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
  expect(stdout).toMatch(/^stream\.ends_unanswered:abort .* success, exit 0, 2 executions/m);
  expect(stdout).toMatch(/^catalog\.facet_unavailable +Does not apply: /m);
  expect(code).toBe(0);
});

test("by default it takes every case, each in a run of its own, with short delays", async () => {
  const me = user();
  const noting = shell('echo "$MCP_URL" >> urls');
  const { cases, stderr, code } = await sweep(["--skip", "baseline"], noting, me);
  const [, ...catalog] = (await server.api.scenarios()).flatMap((each) => each.cases);
  expect(cases.map(({ id }) => id)).toEqual(catalog.map(({ id }) => id));
  expect(new Set(me.read("urls").trim().split("\n")).size).toBe(catalog.length);
  expect(cases.filter(({ reached }) => reached)).toEqual([]);
  expect(cases.find(({ id }) => id === "timeout.uncooperative_hang").params).toEqual({
    hangDurationMs: 4000,
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining("No request arrived in any case.")]);
});

test("--only and --skip choose cases, and {url} is filled in inside a word", async () => {
  const flags = ["--only", "framing.*", "--skip", "framing.{sse,unicode}", "--skip", "*:gzip"];
  const { cases } = await sweep(
    flags,
    shell(`${CLIENT} --url={url}; test "--to={url}" = "--to=$MCP_URL"`),
  );
  expect(cases).toMatchObject([
    { id: "framing.compressed:false_gzip", client: { exit: 0 } },
    { id: "framing.slow_drip", client: { exit: 0 } },
  ]);
});

test("--concurrency is how many clients run at once", async () => {
  const me = user();
  // Each waits until two have begun, so one at a time would never end.
  const script =
    "echo + >> log; until [ $(grep -c + log) -ge 2 ]; do sleep 0.05; done; echo - >> log";
  await sweep(
    ["--only", "http.flaky", "--skip", "baseline", "--repeat", "6", "--concurrency", "2"],
    shell(script),
    me,
  );
  let running = 0;
  const levels = [...me.read("log").replaceAll("\n", "")].map((sign) =>
    sign === "+" ? ++running : --running,
  );
  expect([levels.length, Math.max(...levels)]).toEqual([12, 2]);
});

test("--repeat keeps every attempt, and the findings of all count", async () => {
  const only = ["--only", "stream.ends_unanswered:abort", "--skip", "baseline"];
  const flags = [...only, "--repeat", "3", "--concurrency", "1", "--table", "--fail-on", "medium"];
  const onlyLater = shell(`mkdir first && exec ${CLIENT}; ${CLIENT} --retry 0`);
  const { cases, stdout, code } = await sweep(flags, onlyLater);
  const repeats = ({ findings }) => findings.some(({ code }) => code === "repeated_execution");
  expect(cases[0].attempts.map(repeats)).toEqual([false, true, true]);
  expect([cases[0].client.exit, repeats(cases[0]), code]).toEqual([3, true, 1]);
  expect(stdout).toContain("1× transport_error, exit 3");
});

describe("the control case", () => {
  const only = ["--only", "errors.tool_error"];

  test("goes first under --only too, and stays out of the results", async () => {
    const me = user();
    const { cases } = await sweep(only, shell(`${CLIENT} >> log; true`), me);
    expect(me.read("log").match(/"outcome":"\w+/g)).toEqual([
      '"outcome":"success',
      '"outcome":"tool_error',
    ]);
    expect(cases.map(({ id }) => id)).toEqual(["errors.tool_error"]);
  });

  test.each([
    ["sends nothing", ["true"], /No request arrived\. Give the client its URL with \{url\}/],
    ["crashes as it starts", [process.execPath, "missing.js"], /said: Error: Cannot find module/],
    [
      "misspells the tool",
      client("--tool", "oops"),
      /exited 3\. Its last request, tools\/call oops/,
    ],
    ["is a driver that passes no result on", driver("--forget"), /A driver must pass on all/],
    [
      "is a driver with a line that cannot be read",
      shell(`${CLIENT}; echo '{"misfire":"driver","members":[]}'; echo '{"misfire":"step"}'`),
      /A line of the driver has no valid "step"/,
    ],
  ])("stops the sweep of a client that %s", async (_, command, message) => {
    expect(await sweep(only, command)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
      stopped: { cause: "control" },
      notRun: ["errors.tool_error"],
    });
  });

  test.each([
    ["always exits 1", `${CLIENT}; exit 1`, "exited 1, so only its requests are judged"],
    ["calls no tool", `${CLIENT} --tool oops; true`, "got no result from a tool"],
  ])("lets a command go on that %s, and says so", async (_, script, note) => {
    const { code, stdout, cases } = await sweep(only, shell(script));
    expect([code, cases.length]).toEqual([0, 1]);
    expect(unwrapped(stdout)).toContain(note);
    expect(cases[0].status).not.toBe("clean");
  });

  test("decides whether a command's output is evidence", async () => {
    const lost = async (command) => {
      const [{ findings, unjudged }] = (await sweep(["--only", "result.rich_content"], command))
        .cases;
      return [findings, unjudged].map((list) => list.some(({ code }) => code === "lost_content"));
    };
    expect(await lost(shell(`${CLIENT} > /dev/null`))).toEqual([false, true]);
    // It prints the first block of a result, and no other.
    expect(await lost(client())).toEqual([true, false]);
  });

  test("takes the markers away from a command that wants an exact text", async () => {
    const me = user();
    const tools = [{ name: "t", result: { content: [{ type: "text", text: "done" }] } }];
    const flags = ["--only", "baseline", "--repeat", "2", "--tools", me.write("tools.json", tools)];
    const { cases, notes } = await sweep(flags, shell(`${CLIENT} --tool t | grep '"done"'`), me);
    expect(cases[0].attempts.map(({ client }) => client.exit)).toEqual([0, 0]);
    expect(notes).toContainEqual(expect.stringContaining("so results have none"));
  });
});

describe("a driver", () => {
  test("is heard through noise, and its results stay out of the report", async () => {
    const me = user();
    const { cases, findings } = await sweep(["--only", "baseline"], driver("--noisy"), me);
    expect([cases[0].status, findings]).toEqual(["clean", []]);
    expect(cases[0].client.steps).toContainEqual(
      expect.objectContaining({ do: "call", outcome: "success" }),
    );
    expect(me.read("out.json")).not.toMatch(/pad pad|log log/);
  });

  test("that --timeout cuts short is not blamed, and not cleared", async () => {
    const hello = `echo '{"misfire":"driver","members":[]}'; ${CLIENT}; sleep 120`;
    const flags = ["--only", "http.html_error", "--skip", "baseline", "--timeout", "3"];
    const [{ client, findings, reason }] = (await sweep(flags, shell(hello))).cases;
    expect([client.exit, findings.filter(({ code }) => code !== "mistake")]).toEqual([null, []]);
    expect(reason).toMatch(/longer --timeout|No request arrived/);
  });

  test("calls the tool that is chosen, with what its schema requires", async () => {
    const me = user();
    const inputSchema = {
      type: "object",
      properties: { count: { type: "integer" }, size: { enum: ["S", "M"] } },
      required: ["count", "size"],
    };
    const tools = [
      { name: "look", annotations: { readOnlyHint: true } },
      { name: "order", inputSchema },
    ];
    const flags = ["--only", "baseline", "--tools", me.write("tools.json", tools)];
    const called = ({ cases }) => Object.keys(cases[0].facts.tools);

    const chosen = await sweep([...flags, "--arg", "count=3"], driver(), me);
    expect(called(chosen)).toEqual(["order"]);
    expect(chosen.notes).toEqual([expect.stringContaining('order with {"count":3,"size":"S"}')]);
    const named = await sweep([...flags, "--tool", "look"], driver(), me);
    expect([called(named), named.notes]).toEqual([["look"], []]);
    expect((await sweep([...flags, "--tool", "ordr"], driver(), me)).stderr).toContain('"order"?');
  });

  test("meets the user's scripts beside the catalog, at the tool that their rules name", async () => {
    const me = user();
    const file = me.write("my orders.json", {
      server: { tools: [{ name: "look" }, { name: "order" }] },
      rules: [
        { when: { method: "tools/call", name: "order" }, do: [{ effect: "cut" }] },
        { when: { method: "tools/call", name: "ordr" }, do: [{ effect: "cut" }] },
      ],
    });
    const flags = ["--only", "baseline", "--script", file];
    const { cases, stderr } = await sweep(flags, driver("--resend"), me);
    expect(cases).toMatchObject([
      { id: "baseline" },
      { id: "script:my_orders", reached: true, facts: { retries: 1 } },
    ]);
    expect(cases[1].rerun).toContain("--only script:my_orders --script 'my orders.json' ");
    expect(stderr).toMatch(/my orders\.json, line \d+: .*ordr/);
  });
});

test("a call that is still due when the sweep stops waiting is told, and is no pass", async () => {
  const me = user();
  const stall = { effect: "wait", ms: 60_000, ignoreCancel: true };
  const file = me.write("slow.json", { rules: [{ when: { method: "tools/call" }, do: [stall] }] });
  const flags = ["--only", "script", "--script", file, "--skip", "baseline", "--table"];
  const swept = sweep(flags, shell(`${CLIENT} & until [ -e leave ]; do sleep 0.05; done`), me);
  await expect.poll(() => server.api.observations({ outcome: "pending" })).toHaveLength(1);
  me.write("leave", "");
  const { cases, stdout } = await swept;
  expect(cases).toMatchObject([{ facts: { executions: 0, dueExecutions: 1 } }]);
  expect(stdout).toContain("1 still due");
  expect(unwrapped(stdout)).toContain("script:slow: A tool had still to run");
});

describe("no process is left", () => {
  test("by a client that is killed at the timeout", async () => {
    const me = user();
    const flags = ["--only", "baseline", "--timeout", "3"];
    const { cases } = await sweep(flags, fixture("family.js", "pids"), me);
    expect(cases[0].client.exit).toBeNull();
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

test("Ctrl-C ends its runs on a server that lives on", async () => {
  const me = user();
  const command = me.start("sweep", at(server), "--", shell("echo $MCP_URL > url; sleep 120"));
  await until(() => existsSync(me.path("url")) && me.read("url"));
  expect((await command.pressCtrlC()).code).toBe(130);
  expect((await fetch(me.read("url").trim(), { method: "POST" })).status).toBe(410);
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
    expect(cases).toMatchObject([{ status: "unjudged", findings: [] }]);
    expect(unwrapped(stdout)).toContain("passed the server's rate limit by itself");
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
  [["--tool", "order"], /Give --tools FILE too/],
  [["--fail-on", "severe"], /high, medium, low/],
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
