import { type ChildProcess, type SpawnOptions, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import spawn from "cross-spawn";
import { describeError, errorCode, UserError } from "../errors.ts";
import { atExit } from "./exit.ts";
import { killFamilies, killGroup, killMarked, MARK } from "./kill.ts";
import { killWithUs } from "./watchdog.ts";
import { jobMaker, WINDOWS } from "./windows.ts";

declare module "cross-spawn" {
  /** On Windows, `file` is the program that would run. */
  function _parse(program: string, args: string[], options: SpawnOptions): { file?: string };
}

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

export class CannotStart extends UserError {
  /** The message, without its remedy. */
  readonly problem: string;

  constructor(program: string, cause: string) {
    const problem = `Cannot start "${program}": ${cause}.`;
    super(
      `${problem} Give a program on PATH or a path from the folder that it runs in, and then its arguments, each as a word of its own.`,
    );
    this.problem = problem;
  }
}

const MISSING = "there is no such program";

/** Starts a user's command, with no shell, in a process group or a job object of its own. */
export async function startTree(
  [program = "", ...args]: string[],
  { stdin, env, folder, cwd = folder }: Surroundings & { stdin: "pipe" | "ignore"; cwd?: string },
): Promise<Tree> {
  const options: SpawnOptions = {
    stdio: [stdin, "pipe", "pipe"],
    env: { ...(folder ? {} : process.env), ...env, ...(!WINDOWS && { [MARK]: ownMark() }) },
    cwd,
    detached: !WINDOWS,
  };
  // Windows would start cmd.exe to look for it, and we would hear of the failure only at its exit.
  if (WINDOWS && !spawn._parse(program, [], options).file) throw new CannotStart(program, MISSING);
  // It is loaded first, so that the process is in its job before it can start another.
  const putInJob = jobMaker();
  try {
    const child = spawn(program, args, options);
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    const endJob = putInJob?.(child.pid);
    const release = killWithUs(child.pid);
    const kill = atExit(() => {
      if (endJob) endJob();
      else killTree(child);
      release();
    });
    return { child, kill };
  } catch (error) {
    throw new CannotStart(program, errorCode(error) === "ENOENT" ? MISSING : describeError(error));
  }
}

export function killTree({ pid, exitCode, signalCode }: ChildProcess) {
  if (pid === undefined) return;
  // Once it has exited, its id may be another process's.
  const running = exitCode === null && signalCode === null;
  if (WINDOWS) {
    if (running) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  } else if (running) killFamilies([pid]);
  else killGroup(pid);
}

let mark: string | undefined;

/** Daemons are killed only when we end, since one such as Gradle's serves several clients at once. */
function ownMark(): string {
  if (mark) return mark;
  const made = `misfire-${randomUUID()}`;
  const release = killWithUs(made);
  atExit(() => {
    killMarked(made);
    release();
  });
  mark = made;
  return made;
}
