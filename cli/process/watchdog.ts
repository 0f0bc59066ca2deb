import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Writable } from "node:stream";

/** Each line is all that is to be killed. The input ends when this process does, however it does. */
const SCRIPT = 'while read line; do doomed=$line; done; [ -z "$doomed" ] || kill -9 $doomed';

const guarded = new Set<number>();
let watchdog: Writable | undefined;

/**
 * Has a process, or with a negative id a group, killed if this one dies with no chance to do it.
 * Gives the function that takes that back. On Windows, Node's children die with it anyway.
 */
export function killWithUs(pid: number): () => void {
  if (process.platform === "win32") return () => {};
  const tell = () => {
    watchdog ??= startWatchdog();
    watchdog.write(`${[...guarded].join(" ")}\n`);
  };
  guarded.add(pid);
  tell();
  return () => guarded.delete(pid) && tell();
}

function startWatchdog(): Writable {
  const child = spawn("/bin/sh", ["-c", SCRIPT], {
    stdio: ["pipe", "ignore", "ignore"],
    // A signal to our whole group must not reach it.
    detached: true,
  });
  // With no shell there is no watchdog, and all else works.
  child.on("error", () => {}).unref();
  return (child.stdin as Socket).on("error", () => {}).unref();
}
