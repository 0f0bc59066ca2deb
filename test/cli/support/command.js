import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { LONG_MS, until } from "../../support/peer.js";

export const ROOT = join(import.meta.dirname, "../../..");

/** The words that run a program of test/cli/fixtures. */
export const fixture = (name, ...args) => [
  process.execPath,
  join(import.meta.dirname, "../fixtures", name),
  ...args,
];

/** The flags that point a command at a server. */
export const at = ({ url, token }) => ["--url", url, "--token", token];

/**
 * A person at a terminal, in a folder of their own that goes when the test ends. Their default
 * data folder and their temporary folder are in it, so tests see all that a command leaves.
 */
export function user({ bin = [process.execPath, join(ROOT, "bin/misfire.js")], env } = {}) {
  const home = mkdtempSync(join(tmpdir(), "misfire-user-"));
  const path = (...names) => join(home, ...names);
  const started = [];
  mkdirSync(path("tmp"));
  onTestFinished(async () => {
    await Promise.all(started.map((command) => command.dismiss()));
    rmSync(home, { recursive: true, force: true });
  });

  const own = { MISFIRE_TOKEN: "", MISFIRE_DATA: path("data"), TMPDIR: path("tmp"), ...env };
  /** Words, or lists of them, and last of all `{ env }` if the command needs more. */
  const start = (...given) => {
    const words = given.flat();
    const more = typeof words.at(-1) === "object" ? words.pop().env : {};
    const options = { cwd: home, env: { ...process.env, ...own, ...more } };
    started.push(new Command([...bin, ...words], options));
    return started.at(-1);
  };
  const read = (name) => readFileSync(path(name), "utf8");

  return {
    path,
    start,
    run: (...words) => start(...words).type("").done,
    read,
    readJson: (name) => JSON.parse(read(name)),
    /** Saves text or bytes as they are, and anything else as JSON. Gives the name. */
    write(name, content) {
      const isRaw = typeof content === "string" || Buffer.isBuffer(content);
      writeFileSync(path(name), isRaw ? content : JSON.stringify(content, null, 2));
      return name;
    },
    /** Starts misfire serve on a free port, and reads what it prints. */
    async serve(...words) {
      const command = start("serve", "--port", "0", ...words);
      const [, url, token, link] = await command.prints(
        /Console +(\S+)\/#token=.*\n.*\n +Token +(\S+)\n\n.*\n(\S+)\n/,
      );
      return { command, url, token, link };
    },
  };
}

class Command {
  stdout = "";
  stderr = "";
  #child;
  #ended = false;

  /** It leads a process group, as a shell's job does. */
  constructor([program, ...args], options) {
    this.#child = spawn(program, args.map(String), { ...options, detached: true });
    this.pid = this.#child.pid;
    this.#child.stdin.on("error", () => {});
    for (const name of ["stdout", "stderr"]) {
      this.#child[name].setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    }
    this.done = once(this.#child, "close").then(([code]) => {
      this.#ended = true;
      return { code, stdout: this.stdout, stderr: this.stderr };
    });
  }

  /** Waits for output on either stream, and gives the match. */
  async prints(pattern) {
    const match = () => pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
    await until(() => match() || this.#ended, LONG_MS);
    if (match()) return match();
    throw new Error(`It ended without printing ${pattern}:\n${this.stdout}${this.stderr}`);
  }

  answer(line) {
    this.#child.stdin.write(`${line}\n`);
  }

  /** All of its input. */
  type(text) {
    this.#child.stdin.end(text);
    return this;
  }

  /** A terminal sends it to every process of the job. */
  pressCtrlC() {
    process.kill(-this.pid, "SIGINT");
    return this.done;
  }

  /** Ends it after a test, which may have failed because it does not stop. */
  async dismiss() {
    const timer = setTimeout(() => process.kill(-this.pid, "SIGKILL"), 10_000);
    await this.stop("SIGTERM");
    clearTimeout(timer);
  }

  stop(signal) {
    this.#child.kill(signal);
    return this.done;
  }
}
