/**
 * A version manager puts shims on PATH, which find the real program through the user's home folder.
 * An agent has another home, and the manager's settings may hold keys. So we ask the manager here,
 * and give the agent the real programs.
 */

import { closeSync, existsSync, openSync, readSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, parse, resolve } from "node:path";
import spawn from "cross-spawn";
import { whichCommandSync } from "which-command";

/** Each of them answers `which NAME`. */
const MANAGER = /\b(asdf|mise|nodenv|pyenv)\b/i;
/** What a program's first line may ask `env` for. */
const INTERPRETERS = ["node", "bun", "python3"];
const ANSWER_MS = 10_000;

/** The program that really runs, and a PATH on which it and its interpreter need no shim. */
export function withoutShims(program: string): { program: string; path: string } {
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((it) => resolve(it));
  const [own, ...interpreters] = [program, ...INTERPRETERS].map(lookBehindShim);
  const path = folders.flatMap((folder) => {
    const shims = [own, ...interpreters].flatMap((it) => (it?.folder === folder ? it : []));
    if (shims.length === 0) return folder;
    // A folder that is on PATH already, such as /usr/bin, keeps its place.
    return shims
      .flatMap(({ real }) => (real ? dirname(real) : []))
      .filter((it) => !folders.includes(it));
  });
  return { program: own?.real ?? program, path: [...new Set(path)].join(delimiter) };
}

/** Undefined if it is no shim. `real` is undefined if the manager has no version of it in use. */
function lookBehindShim(program: string): { folder: string; real?: string } | undefined {
  const shim = program ? whichCommandSync(program) : undefined;
  const manager = shim && managerOf(shim);
  if (!manager) return undefined;
  const { stdout, error } = spawn.sync(manager, ["which", parse(shim).name], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
    timeout: ANSWER_MS,
  });
  if (error) return undefined;
  const real = stdout.trim();
  return { folder: dirname(shim), real: isAbsolute(real) && existsSync(real) ? real : undefined };
}

/** A shim is a link to its manager, or a short script that names it. */
function managerOf(shim: string): string | undefined {
  const target = realpathSync(shim);
  if (parse(target).name === "mise") return target;
  const folder = dirname(shim);
  if (basename(folder) !== "shims") return undefined;
  return MANAGER.exec(`${startOf(shim)} ${folder}`)?.[0].toLowerCase();
}

function startOf(file: string): string {
  const [fd, bytes] = [openSync(file, "r"), Buffer.alloc(512)];
  try {
    return bytes.toString("latin1", 0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}
