import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Address } from "../api.ts";
import { describeError, UserError } from "../errors.ts";
import { packageRoot } from "../package-root.ts";
import { isLocked, takeLock } from "../process/lock.ts";

/** Long enough for a command that is only looking at the lock to let go of it. */
const LOCK_WAIT_MS = 500;

/** Inside a checkout; for an installed package, in the home folder. */
export const defaultDataFolder = () =>
  process.env.MISFIRE_DATA ||
  join(existsSync(join(packageRoot, "worker")) ? packageRoot : homedir(), ".misfire");

/** `data` is the folder that the server runs from, which need not be the one that has this file. */
type Announcement = Address & { data: string };

const lockOf = (folder: string) => join(folder, "server.lock");

/** Whether a server is running from this folder, or is starting or stopping there. */
export const isInUse = (folder: string) => isLocked(lockOf(folder));

/** Keeps every other server out of a folder. Gives the function that releases it. */
export async function lockFolder(folder: string): Promise<() => void> {
  const release = await takeLock(lockOf(folder), LOCK_WAIT_MS);
  const last = announced(folder);
  const isFromHere =
    last && existsSync(last.data) && realpathSync(last.data) === realpathSync(folder);
  if (!release) {
    throw new UserError(
      `Misfire is already running from ${folder}${isFromHere ? `, at ${last.url}` : ""}. Use that one, or choose another folder with --data.`,
    );
  }
  // A killed server left this. Now that the lock is held again, it would pass for a live one's.
  if (isFromHere) rmSync(join(folder, "server.json"), { force: true });
  return release;
}

/** Every command reads this as it starts, and zod would take longer to load than Node itself. */
function announced(folder: string): Announcement | undefined {
  const { url, token, data } = Object(readJson(join(folder, "server.json")));
  const whole = URL.canParse(url) && typeof token === "string" && typeof data === "string";
  return whole ? { url, token, data } : undefined;
}

/** The server that is announced in this folder, if it still holds the lock on its data. */
export function runningServer(folder: string): Announcement | undefined {
  const server = announced(folder);
  const isCurrent = server && announced(server.data)?.url === server.url && isInUse(server.data);
  return isCurrent ? server : undefined;
}

/** Lets other commands find this process's server. Gives the function that takes that back. */
export function announce(folder: string, address: Announcement): () => void {
  writePrivate(folder, "server.json", address);
  return () => {
    if (announced(folder)?.url === address.url) rmSync(join(folder, "server.json"));
  };
}

export function writePrivate(folder: string, name: string, value: unknown): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = join(folder, `${name}.${process.pid}`);
    writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
    renameSync(draft, join(folder, name));
  } catch (error) {
    throw new UserError(
      `Cannot write to ${folder} (${describeError(error)}). Choose another folder with --data.`,
    );
  }
}

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}
