import { spawn } from "node:child_process";
import { closeSync, createReadStream, openSync } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { Stopped } from "../attempt/stop.ts";
import { atExit, exitWithin } from "../process/exit.ts";
import { watchComplaint } from "../process/last-line.ts";
import { temporaryFolder } from "../process/temporary.ts";
import { killTree } from "../process/tree.ts";
import { killWithUs } from "../process/watchdog.ts";
import { WINDOWS } from "../process/windows.ts";
import { clip } from "../terminal.ts";

const TIMEOUT_S = 120;

/**
 * Runs the user's shell command, and waits for it alone. It may start a gateway, which must live
 * on: so what it started is left running, and its output goes to a file, since a pipe would break.
 */
export async function runBeforeEach(command: string, url: string): Promise<void> {
  const folder = temporaryFolder("before-each");
  const log = join(folder.path, "output");
  const output = openSync(log, "w");
  const child = spawn(command, {
    shell: true,
    stdio: ["ignore", output, output],
    env: { ...process.env, MCP_URL: url },
    detached: !WINDOWS,
  });
  closeSync(output);
  const release = child.pid === undefined ? undefined : killWithUs(child.pid);
  const cleanUp = atExit(() => {
    if (child.exitCode === null) killTree(child);
    release?.();
    folder.remove();
  });
  try {
    const exit = await exitWithin(child, TIMEOUT_S * 1000);
    if (exit === 0) return;
    const ending = exit === null ? `had not ended after ${TIMEOUT_S} s` : `exited ${exit}`;
    const said = await lastLineOf(log);
    throw new Stopped("before_each", `--before-each ${ending}.${said && ` It said: ${said}`}`);
  } finally {
    cleanUp();
  }
}

async function lastLineOf(file: string): Promise<string> {
  const stream = createReadStream(file);
  const complaint = watchComplaint(stream);
  await finished(stream);
  return clip(complaint(), 300);
}
