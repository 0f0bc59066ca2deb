import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { packageRoot } from "../package-root.ts";
import { WINDOWS } from "./windows.ts";

/** Each line is all that is to be killed. The input ends when this process does, however it does. */
const SCRIPT = 'while read line; do doomed=$line; done; [ -z "$doomed" ] || exec "$@" $doomed';

const guarded = new Set<number | string>();
let watchdog: Writable | undefined;

/**
 * Has a process and its family, or all that have a mark, killed if this one dies with no chance to
 * do it. Gives the function that takes that back. On Windows, job objects do this.
 */
export function killWithUs(pidOrMark: number | string): () => void {
  if (WINDOWS) return () => {};
  const tell = () => {
    watchdog ??= startWatchdog();
    watchdog.write(`${[...guarded].join(" ")}\n`);
  };
  guarded.add(pidOrMark);
  tell();
  return () => guarded.delete(pidOrMark) && tell();
}

/** A shell does the waiting, since it costs a fraction of a second Node. */
function startWatchdog(): Writable {
  const reaper = [process.execPath, join(packageRoot, "dist/cli/reaper.js")];
  const child = spawn("/bin/sh", ["-c", SCRIPT, "sh", ...reaper], {
    stdio: ["pipe", "ignore", "ignore"],
    env: { PATH: process.env.PATH },
    // A signal to our whole group must not reach it.
    detached: true,
  });
  // With no shell there is no watchdog, and all else works.
  child.on("error", () => {}).unref();
  return (child.stdin as Socket).on("error", () => {}).unref();
}
