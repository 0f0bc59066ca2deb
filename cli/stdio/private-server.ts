import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../errors.ts";
import { startHosted } from "../library/start.ts";
import { isAlive, runningServer } from "../local/data-folder.ts";
import type { ServerOptions } from "../local/options.ts";
import { atExit } from "../process/exit.ts";
import { note } from "../terminal.ts";

/** How long the application's last process, and then its server, get to end. */
const HAND_OVER_MS = 3000;
const POLL_MS = 25;

/**
 * Starts a server on the application's folder, so that it has the runs of the last one. It is in a
 * process of its own, which ends when this one does, even if this one is killed.
 */
export async function startPrivateServer(folder: string, options: ServerOptions) {
  if (await claim(folder))
    return { ...(await startHosted({ ...options, data: folder })), keepsRuns: true };
  note("This application has started the same server twice, so the second has a run of its own.");
  return { ...(await startHosted(options)), keepsRuns: false };
}

async function claim(folder: string): Promise<boolean> {
  const lock = join(folder, "lock");
  const deadline = Date.now() + HAND_OVER_MS;
  while (!tryLock(lock)) {
    if (Date.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  atExit(() => rmSync(lock, { force: true }));
  // The server of a process that was killed takes a moment to notice.
  while ((await runningServer(folder)) && Date.now() < deadline) await sleep(POLL_MS);
  return true;
}

function tryLock(lock: string): boolean {
  try {
    writeFileSync(lock, `${process.pid}`, { flag: "wx" });
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    // "a+" reads a lock that has just gone as empty.
    const holder = Number(readFileSync(lock, { encoding: "utf8", flag: "a+" }));
    if (holder === 0 || !isAlive(holder)) rmSync(lock, { force: true });
    return false;
  }
}
