// misfire stdio, as an application's config would start it.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, user } from "../cli/support/command.js";
import { descendantsOf, survivorsOf } from "../cli/support/processes.js";
import { reportOf, stdioPeer } from "../support/channel-peer.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer();
const BIN = join(ROOT, "bin/misfire.js");

/** `words` come before "stdio", and by default are this Node and the checkout's program. */
function launch(me, flags, words = [process.execPath, BIN]) {
  const env = { MISFIRE_DATA: me.path("data"), MISFIRE_TOKEN: "", TMPDIR: me.path("tmp") };
  const peer = stdioPeer(undefined, "modern", { command: [...words, "stdio", ...flags], env });
  onTestFinished(() => peer.close());
  return peer;
}

const failed = async (peer) => (await peer.call()).result.isError === true;

test("it joins the running server's current run, and follows a change of scenario", async () => {
  const command = [process.execPath, BIN, "stdio", "--data", server.data];
  const peer = stdioPeer(undefined, "legacy", { command });
  await peer.open();
  expect(reportOf(await peer.call()).scenarioId).toBe("baseline");
  const { id } = await server.api.use({ scenario: "catalog.mutation" });
  expect(reportOf(await peer.call())).toMatchObject({
    scenarioId: "catalog.mutation",
    invocation: 1,
  });
  await peer.next(({ method }) => method === "notifications/tools/list_changed");
  expect(await server.api.record(id)).toMatchObject([{ caller: "wire-test 1.0", mistakes: [] }]);
  expect([await peer.close(), peer.stderr]).toEqual([0, ""]);
});

test("a restart comes back to its run, until that is ended, and another application gets its own", async () => {
  const me = user();
  const flags = [
    "--data",
    me.path("data"),
    "--url",
    server.url,
    "--token",
    server.token,
    "--scenario",
    "errors.tool_error",
  ];
  expect([await failed(launch(me, flags)), await failed(launch(me, flags))]).toEqual([true, false]);
  const otherApplication = ["sh", "-c", '"$@"; true', "sh", process.execPath, BIN];
  expect(await failed(launch(me, flags, otherApplication))).toBe(true);

  const { runs } = await server.api.request("GET", "/api/runs");
  const own = runs.filter(({ label }) => label === "misfire stdio");
  expect(own.map(({ facts }) => facts.processStarts)).toEqual([1, 2]);
  await server.api.end(own[1].id);
  expect(await failed(launch(me, flags))).toBe(true);
});

test("it deletes what it kept for an application that has ended, and no file of the user's", async () => {
  const me = user();
  const kept = me.path("data/stdio");
  const ended = `${spawnSync("true").pid}-0123456789abcdef`;
  for (const name of [ended, "notes", "2026-plans"])
    mkdirSync(join(kept, name), { recursive: true });
  await launch(me, ["--url", server.url, "--token", server.token, "--scenario", "baseline"]).call();
  const others = readdirSync(kept).filter((name) => !name.startsWith(`${process.pid}-`));
  expect(others.sort()).toEqual(["2026-plans", "notes"]);
});

test("under npx, the application is the one that started npx", async () => {
  const me = user();
  const flags = ["--url", server.url, "--token", server.token, "--scenario", "errors.tool_error"];
  const npx = ["npm", "exec", "--offline", "--", process.execPath, BIN];
  expect([await failed(launch(me, flags, npx)), await failed(launch(me, flags, npx))]).toEqual([
    true,
    false,
  ]);
});

test("with no server it starts its own, keeps the run over an exit and a kill, and leaves no process", async () => {
  const me = user();
  const flags = [
    "--script",
    me.path(me.write("exit.json", onCall({ effect: "process", at: "ran", exit: 7 }))),
  ];
  const first = launch(me, flags);
  await first.open();
  const started = descendantsOf(first.child.pid);
  expect(started.some(({ command }) => command.includes("workerd"))).toBe(true);
  first.beginCall();
  expect([await first.exited, survivorsOf(started)]).toEqual([7, []]);

  const second = launch(me, flags);
  expect(reportOf(await second.call()).invocation).toBe(2);
  const orphans = descendantsOf(second.child.pid);
  second.child.kill("SIGKILL");
  const third = launch(me, flags);
  expect(reportOf(await third.call()).invocation).toBe(3);
  const last = descendantsOf(third.child.pid);
  expect([await third.close(), third.stderr, survivorsOf(last)]).toEqual([0, "", []]);
  await expect.poll(() => survivorsOf(orphans)).toEqual([]);
  expect(readdirSync(me.path("tmp"))).toEqual([]);
});

test("two private servers of one config both work", async () => {
  const me = user();
  const peers = [launch(me, []), launch(me, [])];
  for (const peer of peers) expect(reportOf(await peer.call()).invocation).toBe(1);
  expect(peers.map(({ stderr }) => stderr).join("")).toMatch(
    /^This application has started the same server twice.*\n$/,
  );
});

test.each([
  [["--scenaro", "x"], /unknown option/],
  [["--url", "http://127.0.0.1:1/mcp/key"], /Cannot reach/],
  [["--url", "nonsense"], /takes a URL/],
  [["--url", "{origin}"], /Give --token/],
  [["--url", "{origin}/mcp/wrong"], /key/],
  [["--url", "{origin}/mcp/key", "--scenario", "baseline"], /has a run already/],
  [["--data", "{data}", "--scenario", "stdio.exti"], /Did you mean "stdio.exit"/],
  [
    ["--data", "{data}", "--scenario", "stdio.exit", "--param", "tims=2", "--param", "x=1"],
    /times/,
  ],
  [["--data", "{data}", "--script", "absent.json"], /absent.json/],
])("%j is one line on stderr, and exit 2", async (flags, message) => {
  const given = flags.map((word) =>
    word.replace("{origin}", server.url).replace("{data}", server.data),
  );
  const { code, stdout, stderr } = await user().run("stdio", given);
  expect({ code, stdout, lines: stderr.split("\n").length }).toEqual({
    code: 2,
    stdout: "",
    lines: 2,
  });
  expect(stderr).toMatch(message);
});

const OLD_NODE = ["/usr/local/bin/node", "/usr/bin/node"].find(existsSync);

test.skipIf(!OLD_NODE)(
  "on the machine's own Node it says nothing of ours, and dies with its launcher",
  async () => {
    const run = await server.arm("stdio.stubborn:ignores_sigterm");
    const peer = launch(user(), ["--url", run.url], [OLD_NODE, BIN]);
    await peer.call();
    const children = descendantsOf(peer.child.pid);
    peer.child.kill("SIGKILL");
    await peer.exited;
    expect([peer.lines.length, peer.stderr]).toEqual([1, ""]);
    await expect.poll(() => survivorsOf(children)).toEqual([]);
  },
);
