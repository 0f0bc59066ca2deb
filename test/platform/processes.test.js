// Starting and ending processes, on whichever system this runs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { createInterface } from "node:readline";
import { allEnd, BIN, cliFixture, fixture, SERVER, test, text, WINDOWS } from "./support.js";

const NODE = process.execPath;
const ONE_CASE = ["--only", "baseline"];
const family = (ending) => ["--command", text(NODE, fixture("family.js"), ending, "pids.json")];
const client = ["--command", text(NODE, cliFixture("client.js"))];

/** What npm installs for a package's program. */
const installed = (me, name, script) =>
  WINDOWS
    ? me.write(`${name}.cmd`, '@"%TEST_NODE%" "%TEST_SCRIPT%" %*\r\n')
    : me.write(name, `#!/bin/sh\nexec "${NODE}" "${script}" "$@"\n`);
const envOfInstalled = (script) => ({ TEST_NODE: NODE, TEST_SCRIPT: script });

test("--command sweeps a client with no -- and no braces, and leaves nothing", async (me) => {
  const { code, output } = await me.sweep([...ONE_CASE, ...client]).done;
  assert.equal(code, 0, output);
  assert.deepEqual(me.leftovers(), []);
});

test("--command keeps quoted spaces, and fills in {url}", async (me) => {
  const command = `${text(NODE, fixture("note.js"))} notes.json 'a b' "c & d" "" --url={url}`;
  await me.sweep([...ONE_CASE, "--command", command]).done;
  const { args, env } = me.readJson("notes.json");
  assert.deepEqual(args, ["a b", "c & d", "", `--url=${env.MCP_URL}`]);
});

test("a --command that cannot be read is refused", async (me) => {
  for (const [args, message] of [
    [["node", "client.js"], /one pair of quotes/],
    [[" "], /Cannot read the client's command: It is empty/],
    [['node "client.js'], /Cannot read the client's command/],
  ]) {
    const { code, output } = await me.sweep(["--command", ...args]).done;
    assert.equal(code, 2);
    assert.match(output, message);
  }
});

test("a server's command takes a path as this system writes it", async (me) => {
  const server = me.write("dist/server.mjs", `import ${JSON.stringify(urlOf("stdio-server.js"))};`);
  const command = `${text(NODE)} ${WINDOWS ? ".\\" : "./"}${relative(me.path(), server)}`;
  const config = me.write("checks.json", { server: command, checks: [{ gate: "smoke" }] });
  const { code, output } = await me.misfire(["check", "--config", config]).done;
  assert.equal(code, 0, output);
});

const urlOf = (name) => new URL(`../cli/fixtures/${name}`, import.meta.url).href;

test("a missing program is reported at once, by a sweep and by a check", async (me) => {
  for (const { done } of [
    me.sweep([...ONE_CASE, "--command", "no-such-program --flag"]),
    me.misfire(["check", "--server", "no-such-program --flag"]),
  ]) {
    const { code, output } = await done;
    assert.notEqual(code, 0);
    assert.match(output.replace(/\s+/g, " "), /"no-such-program": there is no such program/);
    assert.doesNotMatch(output, /^\s+at /m);
  }
});

test("a timeout ends the client and all that it started", async (me) => {
  await me.sweep([...ONE_CASE, "--timeout", "15", ...family("hang")]).done;
  await allEnd(me.readJson("pids.json"));
  assert.deepEqual(me.leftovers(), []);
});

test("what a client leaves running when it exits does not outlive the sweep", async (me) => {
  await me.sweep([...ONE_CASE, ...family("exit")]).done;
  await allEnd(me.readJson("pids.json"));
});

test("a killed sweep leaves no process, and the next run deletes its folders and no others", async (me) => {
  const stdio = [...ONE_CASE, "--transport", "stdio"];
  const next = () => me.sweep([...stdio, "--command", text(NODE, fixture("stdio-client.js"))]).done;
  const { child, done } = me.sweep([...stdio, "--timeout", "120", ...family("hang")]);
  const pids = await me.notes("pids.json");
  me.write("tmp/misfire-notes/mine.txt", "");
  const whileRunning = me.leftovers();
  assert.ok(whileRunning.length > 1);
  await next();
  assert.deepEqual(me.leftovers(), whileRunning);

  child.kill("SIGKILL");
  await done;
  await allEnd(pids);
  await next();
  assert.deepEqual(me.leftovers(), ["misfire-notes"]);
});

test("a client that kills a stubborn server on stdio is not blamed for a leak", async (me) => {
  const flags = ["--transport", "stdio", "--only", "stdio.stubborn", "--json", "out.json"];
  const command = text(NODE, fixture("stdio-client.js"));
  const { code, output } = await me.sweep([...flags, "--command", command]).done;
  assert.equal(code, 0, output);
  const { cases, findings } = me.readJson("out.json");
  assert.ok(cases.every(({ facts }) => facts.calls === 1));
  assert.deepEqual(findings, []);
});

test("an installed misfire stdio comes back to its run, and ends when it is killed", async (me) => {
  const program = installed(me, "misfire", BIN);
  const args = ["stdio", ...SERVER, "--scenario", "errors.tool_error"];
  const { default: spawn } = await import("cross-spawn");
  const failures = [];
  for (const _ of ["first", "second"]) {
    const env = { ...process.env, ...envOfInstalled(BIN), MISFIRE_DATA: me.path("data") };
    const server = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"] });
    const lines = createInterface({ input: server.stdout });
    const ask = async (method, params) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
      return JSON.parse((await once(lines, "line"))[0]).result;
    };
    const clientInfo = { name: "platform", version: "1" };
    await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    const { isError } = await ask("tools/call", { name: "run_configured_test_scenario" });
    failures.push(isError === true);
    server.kill("SIGKILL");
    await once(server, "close");
  }
  assert.deepEqual(failures, [true, false]);
});

test("Rerun works when it is pasted into this system's shell", async (me) => {
  const command = text(NODE, cliFixture("client.js"), "--retry", "0", "--url", "{url}");
  const flags = ["--only", "stream.ends_unanswered:abort", "--json", "out.json"];
  await me.sweep([...flags, "--command", command]).done;
  const [{ rerun, title }] = me.readJson("out.json").findings;
  const { output } = await me.start([rerun], { shell: true }).done;
  assert.ok(output.includes(title), `${rerun}\n${output}`);
});

test("what --before-each starts lives on, and does not fail the clean-up", async (me) => {
  const gateway = `const { pid } = require("child_process").spawn(process.execPath,
    ["-e", "setTimeout(() => {}, 60_000)"], { detached: true, stdio: "inherit", cwd: "/" });
    require("fs").writeFileSync("gateway.json", String(pid)); process.exit();`;
  const before = text(NODE, me.write("gateway.cjs", gateway));
  const { code, output } = await me.sweep([...ONE_CASE, "--before-each", before, ...client]).done;
  assert.ok(existsSync(me.path("gateway.json")), output);
  // This throws if it has been killed already.
  process.kill(me.readJson("gateway.json"));
  assert.equal(code, 0, output);
});

test("a temporary folder that is not there is an error of its own", async (me) => {
  const absent = me.path("absent");
  const env = { TMPDIR: absent, TEMP: absent };
  const { code, output } = await me.sweep([...ONE_CASE, "--transport", "stdio", ...client], { env })
    .done;
  assert.equal(code, 2);
  assert.match(output.replace(/\s+/g, " "), /The temporary folder .* Set (TMPDIR|TEMP) to another/);
  assert.doesNotMatch(output, /^\s+at |The client failed/m);
});
