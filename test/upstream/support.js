import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { join as commandLine } from "shlex";
import { onTestFinished } from "vitest";
import { ROOT, user } from "../cli/support/command.js";
import { bundled } from "../support/bundle.js";
import { start } from "../support/server.js";

export const fixture = (name, ...args) => [...bundled(`test/upstream/fixtures/${name}`), ...args];

export const official = (name, ...args) => [
  process.execPath,
  join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
  ...args,
];

export { commandLine };

export const flawed = (defect) => ({ command: fixture("flawed.js", defect) });

/** Runs a check file, and gives the exit, the output and the JSON report together. */
export async function check(config, me = user(), ...flags) {
  const file = me.write("checks.yaml", config);
  const done = await me.run("check", "--config", file, "--json", "out.json", flags);
  return { ...done, ...(done.stdout && me.readJson("out.json")) };
}

/** The shop over HTTP. `stop` ends it. */
export async function shopAt(era, { port = 0, env } = {}) {
  const [program, ...args] = fixture("shop.js", "http", era, `${port}`);
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [url] = await once(child.stdout, "data");
  return { url: `${url}`.trim(), stop: () => child.kill() && exited };
}

/** A Misfire in front of a server, until the test ends. */
export async function inFrontOf(upstream, options) {
  const server = await start({ upstream, ...options });
  onTestFinished(server.stop);
  return server;
}

export const textOf = (result) => result.content[0].text;
