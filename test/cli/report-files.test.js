import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fixture } from "../upstream/support.js";
import { ROOT, user } from "./support/command.js";

/** A user whose shell runs `script`, in which "$@" is the misfire command. */
const inShell = (script) =>
  user({ bin: ["sh", "-c", script, "sh", process.execPath, join(ROOT, "bin/misfire.js")] });

const NAME = "n".repeat(2000);

function check(me, path) {
  const config = { name: NAME, server: { command: fixture("flawed.js") }, gate: "smoke" };
  return me.run("check", "--config", me.write("checks.yaml", config), "--json", path);
}

test("a write that stops halfway leaves the old report, and no draft", async () => {
  // As on a full disk, the first write is cut short with no error, and only the next one fails.
  // Node's cache of compiled code would run into the same limit.
  const me = inShell('ulimit -f 1; NODE_DISABLE_COMPILE_CACHE=1 exec "$@"');
  mkdirSync(me.path("out"));
  const { code, stderr } = await check(me, me.write("out/report.json", "old"));
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining("Cannot write out/report.json (EFBIG"),
  ]);
  expect([me.read("out/report.json"), readdirSync(me.path("out"))]).toEqual([
    "old",
    ["report.json"],
  ]);
});

test("a symbolic link stays one, and its file keeps its mode", async () => {
  const me = user();
  symlinkSync("real.json", me.path("link.json"));
  expect((await check(me, "link.json")).code).toBe(0);
  chmodSync(me.path(me.write("real.json", "old")), 0o600);
  await check(me, "link.json");
  expect(lstatSync(me.path("link.json")).isSymbolicLink()).toBe(true);
  expect(me.readJson("real.json").checks[0].name).toBe(NAME);
  expect(statSync(me.path("real.json")).mode & 0o777).toBe(0o600);
});

test.each(['"$@" | cat > out', '"$@" > out'])("/dev/stdout works in %s", async (script) => {
  const me = inShell(script);
  await check(me, "/dev/stdout");
  expect(me.read("out")).toContain(`"name": "${NAME}"`);
  expect(me.read("out")).toContain("1 met");
});

test("a named pipe gets the report", async () => {
  const me = user();
  execFileSync("mkfifo", [me.path("pipe")]);
  const [text] = await Promise.all([readFile(me.path("pipe"), "utf8"), check(me, "pipe")]);
  expect(JSON.parse(text).checks[0].name).toBe(NAME);
});
