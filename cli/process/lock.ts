/**
 * File locks that the operating system holds for a process. It releases them however that process
 * ends, so none is ever stale. A lock's file is never deleted, since two processes could then
 * lock two different files of the same name.
 */

import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describeError, errorCode, UserError } from "../errors.ts";

const POLL_MS = 25;

/** A native addon finds its binary by its own place, so it is loaded and not bundled. */
const addon = (): typeof import("fs-native-extensions") =>
  createRequire(import.meta.url)("fs-native-extensions");

/** Gives the function that releases the lock, or undefined if it is still taken after `waitMs`. */
export async function takeLock(file: string, waitMs: number): Promise<(() => void) | undefined> {
  for (const deadline = Date.now() + waitMs; ; await sleep(POLL_MS)) {
    const release = tryLock(file, { shared: false });
    if (release || Date.now() >= deadline) return release;
  }
}

/** To find out, it holds the lock for an instant. So give `takeLock` some time to wait. */
export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  const release = tryLock(file, { shared: true });
  release?.();
  return release === undefined;
}

export function tryLock(file: string, { shared }: { shared: boolean }): (() => void) | undefined {
  let fd: number | undefined;
  const release = () => {
    if (fd !== undefined) closeSync(fd);
    fd = undefined;
  };
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    fd = openSync(file, shared ? "r" : "a+", 0o600);
    if (addon().tryLock(fd, { shared })) return release;
  } catch (error) {
    // EBUSY is how Windows says that the lock is taken.
    if (errorCode(error) !== "EBUSY") {
      release();
      throw new UserError(
        `Cannot lock ${dirname(file)} (${describeError(error)}). Choose a writable folder on a local disk with --data.`,
      );
    }
  }
  release();
  return undefined;
}
