import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startHosted } from "../library/start.ts";
import { isInUse } from "../local/data-folder.ts";
import type { ServerOptions } from "../local/options.ts";
import { takeLock } from "../process/lock.ts";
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

/** The lock is held until this process ends. */
async function claim(folder: string): Promise<boolean> {
  const deadline = Date.now() + HAND_OVER_MS;
  if (!(await takeLock(join(folder, "lock"), HAND_OVER_MS))) return false;
  // The server of a process that was killed takes a moment to notice.
  while (isInUse(folder) && Date.now() < deadline) await sleep(POLL_MS);
  return true;
}
