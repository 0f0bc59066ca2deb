import { existsSync, readdirSync } from "node:fs";
import { afterEach, describe, expect, test } from "vitest";
import { LONG_MS, until } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import { at, fixture, user } from "./support/command.js";
import { Limiter } from "./support/limiter.js";
import { descendantsOf, survivorsOf } from "./support/processes.js";
import { proxy } from "./support/proxy.js";
import { CLIENT, client, shell, sweeper, unwrapped } from "./support/sweep.js";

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
  expect(me.read("urls").split("\n").length).toBeGreaterThan(catalog.length / 2);
  // A busy machine causes further attempts.
  expect(new Set(me.read("urls").trim().split("\n")).size).toBeGreaterThanOrEqual(
    cases.filter(({ client }) => client.outcome !== "not run").length,
  );
  expect(cases.filter(({ reached }) => reached)).toEqual([]);
  expect(cases.find(({ id }) => id === "timeout.uncooperative_hang").params).toEqual({
    hangDurationMs: 4000,
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining("No request arrived in any case.")]);
});

test("--only and --skip choose cases, and {url} is filled in inside a word", async () => {
  const flags = [
    "--only",
    "framing.*",
    "--skip",
    "framing.{sse,unicode}",
    "--skip",
    "*:{gzip,brotli,zstd,false_length}",
  ];
  const { cases } = await sweep(
    flags,
    shell(`${CLIENT} --open --url={url}; test "--to={url}" = "--to=$MCP_URL"`),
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
  const only = ["--only", "baseline,stream.ends_unanswered:abort"];
  const flags = [...only, "--repeat", "3", "--concurrency", "1", "--table", "--fail-on", "medium"];
  // The first three starts are for baseline, so it retries from the case's second attempt on.
  const onlyLater = shell(
    `echo >> starts; [ $(wc -l < starts) -le 4 ] && exec ${CLIENT}; ${CLIENT} --retry 0`,
  );
  const { cases, stdout, code } = await sweep(flags, onlyLater);
  const repeats = ({ findings }) => findings.some(({ code }) => code === "repeated_execution");
  expect(cases[1].attempts.map(repeats)).toEqual([false, true, true]);
  expect([cases[1].client.exit, repeats(cases[1]), code]).toEqual([3, true, 1]);
  expect(stdout).toContain("1× transport_error, exit 3");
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
  expect(unwrapped(stdout)).toContain("script:slow: A tool had not run yet");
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
    await until(() => existsSync(me.path("pids")), LONG_MS);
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
    expect(unwrapped(stdout)).toContain("exceeded one of Misfire's own limits");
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
  [
    ["--only", "catalog.pagination:tools"],
    /cases of catalog\.pagination are catalog\.pagination:none, /,
  ],
  [["--tool", "order"], /Give --tools FILE too/],
  [["--fail-on", "severe"], /high, medium, low/],
  [["--timeout", "5s"], /Give a number of seconds above 0/],
  [
    ["--baseline", "none.json"],
    /There is no baseline none\.json\. To write it, add --update-baseline/,
  ],
  [["--html", "."], /Cannot write \. \(it is a folder\)/],
  [[], /Cannot start "no-such-client": there is no such program/],
])("it refuses %j before any client has run", async (flags, message) => {
  expect(await sweep(flags, ["no-such-client"])).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
