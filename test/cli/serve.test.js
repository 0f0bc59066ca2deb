import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LONG_MS, peer, until } from "../support/peer.js";
import { helpers } from "../support/server.js";
import { open } from "../support/wire.js";
import { fixture, ROOT, user } from "./support/command.js";
import { descendantsOf, survivorsOf } from "./support/processes.js";

async function takePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { port: server.address().port, release: () => once(server.close(), "close") };
}

test("it prints what a client needs, stops at Ctrl-C, and starts again as it was", async () => {
  const me = user();
  const first = await me.serve();
  expect(first.command.stdout).toContain(`Console   ${first.url}/#token=${first.token}`);
  expect(first.command.stdout).toContain(`MCP URL   ${first.url}/mcp\n`);
  expect(await (await fetch(first.url)).text()).toMatch(/<title>.*Misfire/);
  expect(statSync(me.path("data/secrets.json")).mode & 0o077).toBe(0);

  // With no flags, other commands find it.
  await me.run("use", "errors.tool_error", "--param", "onInvocation=2");
  const headers = { authorization: `Bearer ${first.token}` };
  expect((await peer(`${first.url}/mcp`, "modern", { headers }).call()).report.invocation).toBe(1);
  expect(await me.run("serve", "--port", "0")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`already running from ${me.path("data")}, at ${first.url}`),
  });

  const helping = descendantsOf(first.command.pid);
  expect(helping).not.toEqual([]);
  expect(await first.command.pressCtrlC()).toMatchObject({ code: 0, stderr: "" });
  await expect.poll(() => survivorsOf(helping)).toEqual([]);
  expect(existsSync(me.path("data/server.json"))).toBe(false);

  const second = await me.serve("--port", new URL(first.url).port);
  expect(second).toMatchObject({ token: first.token, link: first.link });
  const { json, report } = await peer(first.link).call();
  expect([report.invocation, json.result.isError]).toEqual([2, true]);
  expect(await helpers(second).api.observations()).toHaveLength(2);
});

test("kill -9 leaves no process, and a link to its folder starts no second server", async () => {
  const me = user();
  const { command, url } = await me.serve();
  symlinkSync(me.path("data"), me.path("link"));
  expect(await me.run("serve", "--port", "0", "--data", "link")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`at ${url}`),
  });

  const family = descendantsOf(command.pid);
  expect(family.map((it) => it.command)).toContainEqual(expect.stringContaining("workerd"));
  await command.stop("SIGKILL");
  await expect.poll(() => survivorsOf(family)).toEqual([]);
});

test("kill -9 of a sweep leaves neither its server nor its client", async () => {
  const command = user().start("sweep", "--only", "baseline", "--", "sleep", "600");
  const family = () => descendantsOf(command.pid);
  await until(() => family().some((it) => it.command === "sleep 600"), LONG_MS);
  const started = family();
  await command.stop("SIGKILL");
  await expect.poll(() => survivorsOf(started)).toEqual([]);
});

test("with --data it starts though the default folder cannot be written", async () => {
  const me = user();
  const env = { MISFIRE_DATA: me.path(me.write("a-file", ""), "data") };
  const { command } = await me.serve("--data", "elsewhere", { env });
  expect(command.stderr).toContain(`--data ${me.path("elsewhere")}`);
});

test("--json prints one line, with all that a program needs", async () => {
  const command = user().start("serve", "--port", "0", "--json");
  await command.prints(/\n/);
  const { url, token, link, mcpUrl } = JSON.parse(command.stdout);
  expect(await helpers({ url, token }).api.me()).toMatchObject({ url: mcpUrl, link });
});

test("it takes its address, folder, token and limits from the flags and MISFIRE_TOKEN", async () => {
  const me = user();
  const { port, release } = await takePort();
  await release();
  const token = "a-token-of-my-own-choosing";
  const served = await me.serve(
    ["--port", port, "--host", "localhost", "--data", "elsewhere", "--rate-limit"],
    ["--public-url", "https://misfire.example/mcp"],
    { env: { MISFIRE_TOKEN: ` ${token}\n` } },
  );
  expect(served).toMatchObject({ url: "https://misfire.example", token });
  expect(served.link).toMatch(/^https:\/\/misfire\.example\/mcp\/\w+$/);
  expect(existsSync(me.path("elsewhere/secrets.json"))).toBe(true);
  expect((await me.run("call")).stdout).toContain("Outcome   success");

  const url = `http://localhost:${port}`;
  const asHost = (host) => open(`${url}/api/health`, { method: "GET", headers: { host } }).done;
  expect((await asHost("misfire.example")).status).toBe(200);
  expect((await asHost("other.example")).status).toBe(403);

  // Twice the limit and one, since the burst may straddle two minutes.
  const client = peer(url + new URL(served.link).pathname, "legacy");
  let status = 200;
  for (let sent = 0; sent < 241 && status === 200; sent++) ({ status } = await client.call());
  expect(status).toBe(429);
});

test("after kill -9 the next server starts on the same port, whoever has the process id", async () => {
  const me = user();
  const { command, url } = await me.serve();
  const family = descendantsOf(command.pid);
  await command.stop("SIGKILL");
  await expect.poll(() => survivorsOf(family)).toEqual([]);
  // Earlier releases stored a process id, which a restarted container gives out again.
  me.write("data/server.json", { ...me.readJson("data/server.json"), pid: process.pid });
  expect((await me.serve("--port", new URL(url).port)).url).toBe(url);
});

test("a command does not take another program on a killed server's port for that server", async () => {
  const me = user();
  const { port } = await takePort();
  mkdirSync(me.path("data"));
  me.write("data/server.lock", "");
  const address = { url: `http://127.0.0.1:${port}`, token: "old" };
  me.write("data/server.json", { ...address, data: me.path("data"), pid: process.pid });
  expect((await me.run("use", "errors.tool_error")).code).toBe(0);
});

test("of three servers that start at once in one folder, one runs", async () => {
  const me = user();
  const commands = [1, 2, 3].map(() => me.start("serve", "--port", "0"));
  const said = await Promise.all(commands.map((it) => it.prints(/is (already )?running/)));
  expect(said.map(([words]) => words).sort()).toEqual([
    "is already running",
    "is already running",
    "is running",
  ]);
});

test("a running server keeps its folder, even if its server.json is deleted", async () => {
  const me = user();
  await me.serve();
  rmSync(me.path("data/server.json"));
  expect(await me.run("serve", "--port", "0")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`already running from ${me.path("data")}.`),
  });
});

test("a connection that both ends close at once does not keep it from exiting", async () => {
  const done = await user({ bin: fixture("both-ends-close.js") }).run();
  expect(done).toMatchObject({ code: 0, stderr: "" });
});

test("a port that is taken is named", async () => {
  const { port } = await takePort();
  expect(await user().run("serve", "--port", port)).toMatchObject({
    code: 2,
    stderr: `Port ${port} is in use. Stop what is on it, or choose another with --port.\n`,
  });
});

test("damaged secrets are reported, and not replaced", async () => {
  const me = user();
  me.write("secrets.json", "{");
  const { code, stderr } = await me.run("serve", "--data", ".");
  expect([code, me.read("secrets.json")]).toEqual([2, "{"]);
  expect(stderr).toMatch(/secrets\.json is damaged\. Restore it, or delete it/);
});

test("a copy that was never built says so", async () => {
  const me = user({ bin: [process.execPath, "bin/misfire.js"] });
  cpSync(join(ROOT, "bin"), me.path("bin"), { recursive: true });
  for (const name of ["package.json", "node_modules"]) symlinkSync(join(ROOT, name), me.path(name));
  expect(await me.run("serve")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^Misfire has not been built\./),
  });
});

test.each([
  [["--port", "80800"], /'80800' is invalid\. Give a whole number from 0 to 65535/],
  [["--public-url", "misfire.example"], /Give a URL with no path/],
  [[{ env: { MISFIRE_TOKEN: "short" } }], /MISFIRE_TOKEN must have at least 16 characters/],
])("it refuses %j", async (words, message) => {
  expect(await user().run("serve", words)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
