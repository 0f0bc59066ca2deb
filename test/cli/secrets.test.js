import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { commandLine } from "../../cli/command-line.ts";
import { sharedServer } from "../support/server.js";
import { at, fixture, user } from "./support/command.js";
import { CLIENT, client, shell, sweeper, unwrapped } from "./support/sweep.js";

const server = sharedServer();
const sweep = sweeper(server);
const SERVER = fixture("stdio-server.js");
const FILES = ["--html", "r.html", "--markdown", "r.md", "--junit", "r.xml"];
const BASELINE = ["--baseline", "b.json", "--update-baseline"];
const FAULT = ["--only", "baseline,stream.ends_unanswered:abort"];

/** Each made-up secret has this in it, which no encoding but base64 changes. */
const MARK = "Zq7";
const secret = (name) => `${MARK}${name}4${MARK}x9${MARK}`;
const base64 = (text) => Buffer.from(text).toString("base64");

/** Sweeps a driver whose call fails with `said`, which it reads from a file as it would its settings. */
async function sweepSaying(said, { env, flags = [], words = [] } = {}) {
  const me = user({ env });
  me.write("said", said);
  me.write("tools.json", [{ name: "sign_in", inputSchema: { type: "object" } }]);
  const command = [...fixture("quoting-driver.js"), ...words];
  const done = await sweep([...FAULT, ...FILES, ...BASELINE, "--table", ...flags], command, me);
  const files = ["out.json", "r.html", "r.md", "r.xml", "b.json"].map(me.read);
  return { ...done, everything: [done.stdout, done.stderr, ...files].join("\n") };
}

describe("no report of a sweep holds a key that the client quotes", () => {
  const key = secret("key");
  const odd = `${MARK}/a+b "c"&<${MARK}>é${MARK}=`;
  const github = `ghp_${`${MARK}a1b`.repeat(6)}`;

  test.each([
    ["a flag", { words: ["--api-key", key] }, `no ${key}!`, "no <token>!"],
    ["--auth", { words: ["--auth", key] }, `no ${key}!`, "no <token>!"],
    ["a cookie", { words: ["-H", `Cookie: a=b; sid=${key}`] }, `no ${key}!`, "no <token>!"],
    ["GH_PAT=", { words: [`GH_PAT=${key}`] }, `no ${key}!`, "no <token>!"],
    [
      "--arg",
      { flags: ["--tools", "tools.json", "--arg", `password=${odd}`] },
      `no ${odd}!`,
      "no <token>!",
    ],
    ["the environment", { env: { SERVICE_KEY: key } }, `no ${key}!`, "no <token>!"],
    [
      "DATABASE_URL",
      { env: { DATABASE_URL: `postgres://app:${encodeURIComponent(odd)}@db/shop` } },
      `no ${odd} for postgres://app:${encodeURIComponent(odd)}@db/shop`,
      "no <token> for postgres://app:<token>@db/shop",
    ],
    [
      "the environment, encoded",
      { env: { API_KEY: odd } },
      `no ${encodeURIComponent(odd)} or ${JSON.stringify(odd)}`,
      'no <token> or "<token>"',
    ],
    [
      "the environment, where the quote is cut",
      { env: { API_KEY: key } },
      `${"long ".repeat(30)}${key} ${"long ".repeat(64)}${key}`,
      "long … long",
    ],
    [
      "a file that Misfire has not seen, where the quote is cut",
      {},
      `${"long ".repeat(15)}${github} ${"long ".repeat(9)}${github} ${"long ".repeat(18)}`,
      "long … long",
    ],
  ])("from %s", async (_, given, said, shown) => {
    const { everything, stdout } = await sweepSaying(said, given);
    expect(everything).not.toContain(MARK);
    expect(unwrapped(stdout)).toContain(shown);
  });
});

test("common values in variables with secret names leave a report as it is", async () => {
  const values = ["true", "1", "client", "baseline", "findings", "high", "tools/call", "/usr/bin"];
  const ids = ["stream.ends_unanswered:abort", "crash", "2025-11-25", "the", "id", "127.0.0.1"];
  const env = Object.fromEntries([...values, ...ids].map((it, index) => [`A${index}_TOKEN`, it]));
  const { everything, findings } = await sweepSaying("It broke", { env });
  expect(findings).not.toEqual([]);
  expect(everything).not.toMatch(/(<|&#60;)token/);
});

test("a baseline holds no secret, and does not change when the secret does", async () => {
  const me = user();
  const command = shell(`${CLIENT} > /dev/null; echo "{\\"outcome\\": \\"bad $API_KEY\\"}"`);
  const run = (key, ...flags) =>
    me.run("sweep", at(server), "--only", "result.rich_content", flags, "--", command, {
      env: { API_KEY: key },
    });
  await run(secret("one"), ...BASELINE);
  expect(me.read("b.json")).toContain("bad <token>");
  expect(await run(secret("two"), "--baseline", "b.json")).toMatchObject({ code: 0 });
});

test("--before-each cannot quote the run's key or a secret of its own", async () => {
  const failing = `echo "$MCP_URL \${MCP_URL##*/} $SESSION_SECRET"; exit 1`;
  const me = user({ env: { SESSION_SECRET: secret("s") } });
  const { stderr } = await sweep([...FAULT, "--before-each", failing], client(), me);
  expect(stderr).toContain("/mcp/<key> <key> <token>");
});

describe("a check", () => {
  async function check(config, env) {
    const me = user({ env });
    const flags = ["--config", me.write("c.json", config), "--json", "r.json", "--junit", "r.xml"];
    const done = await me.run("check", at(server), flags);
    const files = done.code === 2 ? [] : ["r.json", "r.xml"].map(me.read);
    return { ...done, everything: [done.stdout, done.stderr, ...files].join("\n") };
  }

  test("compares what the server said, and reports it masked", async () => {
    const key = secret("file");
    const tool = { name: "reject", arguments: { message: `no ${key}` } };
    const expecting = (equals) => ({
      steps: [{ tool, expected: { errorCode: -32602, text: { equals } } }],
    });
    const { stdout, everything } = await check({
      server: { command: SERVER, env: { API_KEY: key } },
      checks: [expecting(`no ${key}`), expecting("no <token>")],
    });
    expect(stdout).toMatch(/^PASS.*\n(.*\n)*FAIL/);
    expect(everything).not.toContain(MARK);
  });

  test("compares what the client said, and reports it masked", async () => {
    const command = shell(`${CLIENT} > /dev/null; echo "{\\"outcome\\": \\"$API_KEY\\"}"`);
    const key = secret("env");
    const checks = [key, "other"].map((expected) => ({ scenario: "baseline", expected }));
    const { stdout, everything } = await check({ client: { command }, checks }, { API_KEY: key });
    expect(stdout).toContain("1 met, 1 unmet");
    expect(everything).not.toContain(MARK);
  });

  test("does not quote a secret from a file that it refuses", async () => {
    const { stderr } = await check({ client: { command: `agent --token ${secret("file")}` } });
    expect(stderr).toContain('Got "agent --token <token>"');
  });
});

describe("a server's credentials", () => {
  /** It refuses each request, and quotes all of it. */
  async function echoingServer() {
    const echo = createServer(({ url, headers }, response) => {
      const { authorization = "", "x-tenant": tenant } = headers;
      response.writeHead(400).end(`${url} ${tenant}: ${authorization.slice(7)} is not known`);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => echo.close());
    await once(echo, "listening");
    return `http://127.0.0.1:${echo.address().port}/v1/${secret("path")}?k=${secret("query")}`;
  }

  test.each([
    [["check", "--server"], secret("bearer")],
    [["check", "--server"], "abc"],
    [["sweep", "--client", "reference", "--tool", "a", "--upstream"], "abc"],
  ])("stay out of %j, with the token %s", async (words, token) => {
    const env = { MISFIRE_SERVER_TOKEN: token, MISFIRE_SERVER_HEADERS: `X-Tenant: ${secret("h")}` };
    const { stdout, stderr } = await user({ env }).run(words, await echoingServer());
    expect(stdout + stderr).toContain("/v1/<token>?k=<token> <token>: <token> is not known");
  });

  test("stay out of an error that reaches the client under test", async () => {
    const me = user();
    const upstream = commandLine([...SERVER, "--api-key", secret("up")]);
    const { link } = await me.serve("--upstream", upstream);
    // This command knows no secret, so it prints what it was sent.
    const flags = ["--url", link, "--tool", "reject", "--arg", `message=no ${secret("up")}`];
    expect((await me.run("call", flags)).stdout).toContain("no <token>");
  });
});

test.each([[[]], [["--json"]]])("call %j masks an argument that comes back", async (flags) => {
  const password = `pass "${secret("arg")}"`;
  const args = ["--arg", `password=${password}`, "--arg", `message=no ${base64(password)}!`];
  const upstream = ["--upstream", commandLine(SERVER), "--tool", "reject"];
  const { stdout } = await user().run("call", upstream, args, flags);
  expect(stdout).toMatch(/no <token>\w?=*!/);
});

test.each([
  [["sweep", `--api-key=${secret("a")}`], "unknown option '--api-key=<token>'"],
  [["call", "--url", `ftp://me:${secret("b")}@host`], "ftp://me:<token>@host"],
  [["check", "--server", `no-such-program --token ${secret("c")}`], "no-such-program"],
])("the error of %j holds no secret", async (words, shown) => {
  const { stdout, stderr } = await user().run(words);
  expect(stdout + stderr).toContain(shown);
  expect(stdout + stderr).not.toContain(MARK);
});

test("serve and use still print the token and the links that they are there to give", async () => {
  const me = user({ env: { MISFIRE_TOKEN: secret("owner") } });
  const { token, link } = await me.serve();
  expect(token).toBe(secret("owner"));
  expect(link).not.toContain("<");
  expect((await me.run("use", "baseline")).stdout).toMatch(/MCP URL +http[^<]+$/);
});

test("call still prints the id of its run, which is a part of the run's key", async () => {
  const { stdout } = await user().run("call", at(server), "--scenario", "baseline");
  expect(stdout).toMatch(/The record of run \w+:/);
});
