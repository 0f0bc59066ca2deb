/** What can be learnt of other processes. */

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { errorCode } from "../errors.ts";
import { WINDOWS, windowsProcesses } from "./windows.ts";

export interface ProcessRow {
  pid: number;
  parent: number;
  command: string;
}

/** The machine's processes. Empty where there is no `ps`, as in a slim container. */
export const processTable = (): ProcessRow[] => (WINDOWS ? windowsProcesses() : ps());

function ps(...flags: string[]): ProcessRow[] {
  const args = ["-A", ...flags, "-o", "pid=", "-o", "ppid=", "-o", "args="];
  const { stdout } = spawnSync("ps", args, { encoding: "utf8", maxBuffer: Infinity });
  return Array.from(
    (stdout ?? "").matchAll(/^ *(\d+) +(\d+) *(.*)$/gm),
    ([, pid, parent, command = ""]) => ({ pid: Number(pid), parent: Number(parent), command }),
  );
}

/** The processes that have inherited a variable, given as NAME=value, from one that we started. */
export function heirsOf(variable: string): number[] {
  if (!existsSync("/proc/self/environ")) {
    // On macOS, -E adds the environment to the command.
    return ps("-E", "-ww").flatMap(({ pid, command }) => (command.includes(variable) ? pid : []));
  }
  const ownStart = startTime("self");
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && startTime(pid) >= ownStart)
    .filter((pid) => readProc(pid, "environ").split("\0").includes(variable))
    .map(Number);
}

/** The 22nd field. The second is the program's name in brackets, which may have spaces. */
const startTime = (pid: string) => Number(readProc(pid, "stat").split(") ").at(-1)?.split(" ")[19]);

/** Empty if the process has gone, or is another user's. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
