import { type ChildProcess, spawnSync } from "node:child_process";
import { once } from "node:events";
import spawn from "cross-spawn";
import { describeError, errorCode, UserError } from "../errors.ts";
import { atExit } from "./exit.ts";
import { processTable } from "./table.ts";
import { killWithUs } from "./watchdog.ts";

const WINDOWS = process.platform === "win32";

export interface Tree {
  child: ChildProcess;
  /** Ends the process and all that it started. That also happens when this one exits. */
  kill(): void;
}

export interface Surroundings {
  /** It is added to this process's, unless there is a `folder`. */
  env?: NodeJS.ProcessEnv;
  /** A working folder, for a command that is to see nothing of the user's: `env` is then all that it gets. */
  folder?: string;
}

/** Starts a user's command, with no shell, as the leader of a process group of its own. */
export async function startTree(
  [program = "", ...args]: string[],
  { stdin, env, folder, cwd = folder }: Surroundings & { stdin: "pipe" | "ignore"; cwd?: string },
): Promise<Tree> {
  try {
    const child = spawn(program, args, {
      stdio: [stdin, "pipe", "pipe"],
      env: folder ? env : { ...process.env, ...env },
      cwd,
      detached: !WINDOWS,
    });
    const release = child.pid === undefined ? undefined : killWithUs(-child.pid);
    const kill = atExit(() => {
      killTree(child);
      release?.();
    });
    await once(child, "spawn").finally(() => child.pid ?? kill());
    return { child, kill };
  } catch (error) {
    const cause = errorCode(error) === "ENOENT" ? "there is no such program" : describeError(error);
    throw new UserError(
      `Cannot start "${program}": ${cause}. Give a program on PATH and then its arguments, each as a word of its own.`,
    );
  }
}

export function killTree({ pid, exitCode, signalCode }: ChildProcess) {
  if (pid === undefined) return;
  const running = exitCode === null && signalCode === null;
  if (WINDOWS) {
    if (running) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  // A descendant may have left the group, and may lead one of its own.
  const members = [pid, ...(running ? descendantsOf(pid) : [])];
  for (const target of [...members.map((member) => -member), ...members.slice(1)]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // It has gone already, or it led no group.
    }
  }
}

/** Empty where there is no `ps`. The group is then all that we can reach. */
function descendantsOf(root: number): number[] {
  const children = Map.groupBy(processTable(), ({ parent }) => parent);
  const below = (parent: number): number[] =>
    (children.get(parent) ?? []).flatMap(({ pid }) => [pid, ...below(pid)]);
  return below(root);
}
