// --upstream on each command, and in the library.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startMisfire } from "../../dist/cli/index.js";
import { at, ROOT, user } from "../cli/support/command.js";
import { descendantsOf, survivorsOf } from "../cli/support/processes.js";
import { unwrapped } from "../cli/support/sweep.js";
import { bundled } from "../support/bundle.js";
import { stdioPeer } from "../support/channel-peer.js";
import { peer } from "../support/peer.js";
import { commandLine, fixture, textOf } from "./support.js";

const SHOP = commandLine(fixture("shop.js", "stdio", "legacy"));
const ADD = { name: "add", arguments: { a: 2, b: 2 } };
const driver = (name, ...args) => [...bundled(`clients/drivers/${name}`), ...args];

test("serve says where calls go, and Ctrl-C leaves no process", async () => {
  const me = user();
  const { command, ...address } = await me.serve(
    "--upstream",
    `sh -c ${commandLine([`${SHOP}; true`])}`,
  );
  await command.prints(/Calls are real: they go to "sh -c .*", which lists 6 tools/);
  const called = await me.run("call", "--tool", "add", "--arg", "a=1", "--arg", "b=2", "--json");
  expect(JSON.parse(called.stdout).result.structuredContent).toEqual({ sum: 3 });
  const unnamed = await me.run("sweep", at(address), "--", "true");
  expect([unnamed.code, unnamed.stderr]).toEqual([
    2,
    expect.stringMatching(/name the tool with --tool. It lists add, state/),
  ]);

  const started = descendantsOf(command.pid);
  expect(started.filter((it) => it.command.includes("shop.js"))).toHaveLength(2);
  await command.pressCtrlC();
  await expect.poll(() => survivorsOf(started)).toEqual([]);
});

test("misfire stdio wraps a command, and both end with its input", async () => {
  const me = user();
  const command = [
    process.execPath,
    join(ROOT, "bin/misfire.js"),
    "stdio",
    "--upstream",
    SHOP,
    "--scenario",
    "errors.tool_error",
  ];
  const client = stdioPeer(undefined, "legacy", {
    command,
    env: { MISFIRE_DATA: me.path("data") },
  });
  onTestFinished(() => client.close());
  await client.open();
  expect((await client.call(ADD)).result.isError).toBe(true);
  expect(textOf((await client.call(ADD)).result)).toBe("4");
  const started = descendantsOf(client.child.pid);
  expect([await client.close(), client.stderr, survivorsOf(started)]).toEqual([0, "", []]);
});

test("the library takes one", async () => {
  await using misfire = await startMisfire({
    upstream: { command: fixture("shop.js", "stdio", "modern") },
  });
  const run = await misfire.arm({ scenario: "baseline" });
  expect(textOf((await peer(run.url).call(ADD)).json.result)).toBe("4");
  expect(await run.findings()).toEqual([]);
});

test.each([
  [["call", "--upstream", SHOP], /name the tool with --tool/],
  [["call", "--upstream", SHOP, "--url", "http://127.0.0.1:1"], /deployed copy fetches no URL/],
  [["stdio", "--upstream", SHOP, "--url", "http://127.0.0.1:1"], /deployed copy fetches no URL/],
  [["stdio", "--upstream", "node 'open"], /Cannot read the server's command/],
  [["call", "--upstream", "http://me:secret@127.0.0.1:1"], /no user name or password/],
  [["call", "--upstream-timeout", "5"], /needs --upstream too/],
  [["sweep", "--upstream", SHOP, "--tool", "ordr", "--", "true"], /Did you mean "order"/],
  [["sweep", "--upstream", SHOP, "--tool", "order", "--", "true"], /order needs item/],
  [["sweep", "--upstream", "no-such-program", "--tool", "add", "--", "true"], /did not start/],
])("%j is refused", async (words, message) => {
  const { code, stderr } = await user().run(words);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/secret|\n +at /);
});

const CASES =
  "errors.connection_close,catalog.pagination,result.schema_mismatch,session.expired:not_found,oauth.healthy,stdio.exit:mid_call";
const findingsOf = ({ findings }) => findings.map(({ cause, cases }) => [cause, cases]);

test.each(["http", "stdio"])(
  "a sweep over %s calls only the named tool, and finds what it finds with no upstream",
  async (transport) => {
    const me = user();
    const sweep = async (...flags) => {
      const words = ["--transport", transport, "--only", CASES, "--json", "out.json"];
      const done = await me.run("sweep", words, flags, "--", driver("sdk-2.js", "legacy"));
      return { ...done, ...me.readJson("out.json") };
    };
    const real = await sweep("--upstream", SHOP, "--tool", "order", "--arg", "item=tea");
    expect(real.stderr).toMatch(
      /^Calls are real. In each case the plan calls order of ".*" with {"item":"tea"}/,
    );
    expect(new Set(real.cases.flatMap(({ facts }) => Object.keys(facts.tools)))).toEqual(
      new Set(["order"]),
    );
    expect(real.findings.length).toBeGreaterThan(0);
    expect(findingsOf(real)).toEqual(findingsOf(await sweep()));
    expect(real.totals).toMatchObject({ unjudged: 0, unreached: 0 });
  },
);

test("a sweep does not blame a client for an upstream that dies", async () => {
  const me = user();
  const flags = [
    "--upstream",
    SHOP,
    "--tool",
    "order",
    "--arg",
    "item=poison",
    "--json",
    "out.json",
  ];
  const stopped = await me.run(
    "sweep",
    flags,
    "--only",
    "errors.tool_error",
    "--",
    driver("sdk-2.js"),
  );
  expect([stopped.code, me.readJson("out.json").stopped.message]).toEqual([
    2,
    expect.stringMatching(/^The upstream failed in baseline/),
  ]);
  await me.run(
    "sweep",
    flags,
    "--only",
    "result.rich_content",
    "--skip",
    "baseline",
    "--",
    driver("sdk-2.js"),
  );
  expect(me.readJson("out.json").cases).toMatchObject([
    { findings: [], reason: expect.stringMatching(/The upstream died/) },
  ]);
  expect(existsSync(me.path("data"))).toBe(false);
});

test("a sweep does not blame a client for an upstream that is slow", async () => {
  const flags = ["--upstream", SHOP, "--tool", "order", "--arg", "item=never"];
  const { code, stdout, stderr } = await user().run("sweep", flags, "--", driver("sdk-2.js"));
  expect([code, unwrapped(stdout + stderr)]).toEqual([
    2,
    expect.stringMatching(/The upstream failed in baseline.*\sIt\shad\snot\sanswered\stools\/call/),
  ]);
});

test("the client under test does not get the upstream's credentials", async () => {
  const me = user({ env: { MISFIRE_SERVER_TOKEN: "for-it", MISFIRE_SERVER_HEADERS: "A: for-it" } });
  await me.run("sweep", "--only", "baseline", "--", "sh", "-c", "printenv > seen");
  expect(me.read("seen")).toContain("MCP_URL=");
  expect(me.read("seen")).not.toContain("for-it");
});

test("Misfire's token is kept from an upstream, and a server under a check gets all the environment", async () => {
  const me = user({ env: { MISFIRE_TOKEN: "a-token-of-the-owner" } });
  const command = ["sh", "-c", `printenv MISFIRE_TOKEN > seen; exec ${SHOP}`];
  await me.run("call", "--upstream", commandLine(command), "--tool", "state");
  expect(me.read("seen")).toBe("");
  const config = { server: { command }, tool: ADD, expected: "success" };
  expect((await me.run("check", "--config", me.write("c.json", config))).code).toBe(0);
  expect(me.read("seen")).toBe("a-token-of-the-owner\n");
});

test("a shell's variable named command, and a client's own {prompt}, stay as they are", async () => {
  const me = user();
  const command = [
    "sh",
    "-c",
    `command=own; echo "\${command} {prompt}" > seen; exec "$@"`,
    "sh",
    ...driver("sdk-2.js"),
  ];
  const config = { client: { command }, scenario: "baseline", expected: "success" };
  expect((await me.run("check", "--config", me.write("c.json", config))).code).toBe(0);
  expect((await me.run("sweep", "--only", "baseline", "--", command)).code).toBe(0);
  expect(me.read("seen")).toBe("own {prompt}\n");
  const alone = await me.run("sweep", "--", "my-client", "{command}");
  expect([alone.code, alone.stderr]).toEqual([2, expect.stringContaining("Add --transport stdio")]);
});
