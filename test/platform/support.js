// Vitest does not start under Wine, so the tests that use this file also run with node --test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const runner = await (process.env.VITEST ? import("vitest") : import("node:test"));

export const WINDOWS = process.platform === "win32";
export const ROOT = join(import.meta.dirname, "../..");
export const BIN = join(ROOT, "bin/misfire.js");
export const fixture = (name) => join(import.meta.dirname, "fixtures", name);
export const cliFixture = (name) => join(ROOT, "test/cli/fixtures", name);

/** Under Wine workerd does not start, so there a server is given. Elsewhere each command has its own. */
export const SERVER = process.env.MISFIRE_TEST_URL ? ["--url", process.env.MISFIRE_TEST_URL] : [];

/** Words as the one text that --command and --server take. */
export const text = (...words) => words.map((word) => `"${word}"`).join(" ");

/** `work` is given a user of its own. */
export function test(name, work, { skip = false } = {}) {
  (skip ? runner.test.skip : runner.test)(name, async () => {
    const me = new User();
    try {
      await work(me);
    } finally {
      await me.leave();
    }
  });
}

/** A person whose folder has a space, an apostrophe and letters outside ASCII in its name. */
class User {
  #folder = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), "Zoë's 文 ")));
  #started = [];

  constructor() {
    fs.mkdirSync(this.path("tmp"));
  }

  path = (...names) => join(this.#folder, ...names);
  readJson = (name) => JSON.parse(fs.readFileSync(this.path(name), "utf8"));
  leftovers = () => fs.readdirSync(this.path("tmp"));

  write(name, content) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    const written = typeof content === "string" ? content : JSON.stringify(content);
    fs.writeFileSync(this.path(name), written, { mode: 0o755 });
    return this.path(name);
  }

  /** Gives what a fixture has noted in that file, once it is there. */
  async notes(name) {
    await until(() => fs.existsSync(this.path(name)), `${name} to be written`);
    return this.readJson(name);
  }

  start([program, ...args], { env, ...options } = {}) {
    const temp = this.path("tmp");
    const own = { TMPDIR: temp, TEMP: temp, TMP: temp, MISFIRE_DATA: this.path("data"), ...env };
    // Windows ignores the case of names, so "Path" must not stand beside "PATH".
    const inherited = Object.entries(process.env).filter(([name]) => !(name.toUpperCase() in own));
    const child = spawn(program, args, {
      cwd: this.#folder,
      env: { ...Object.fromEntries(inherited), ...own },
      ...options,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    const done = once(child, "close").then(([code]) => ({ code, output }));
    this.#started.push({ child, done });
    return { child, done };
  }

  misfire = (args, options) => this.start([process.execPath, BIN, ...args], options);
  sweep = (args, options) => this.misfire(["sweep", ...SERVER, ...args], options);

  async leave() {
    for (const { child } of this.#started) child.kill();
    await Promise.all(this.#started.map(({ done }) => done));
    fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

export async function until(condition, what) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(50))
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
}

/** A zombie has ended: in a container there may be nobody to collect it. */
export function isRunning(pid) {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0);
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const allEnd = (pids) => until(() => !pids.some(isRunning), `${pids} to end`);
