/**
 * Temporary folders. Each holds a lock for as long as its process lives, so a later run can tell
 * which ones a killed run has left behind, and delete them.
 */

import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { describeError, UserError } from "../errors.ts";
import { atExit } from "./exit.ts";
import { isLocked, tryLock } from "./lock.ts";

const PREFIX = "misfire-";
const LOCK = ".misfire-lock";
/** Written once the lock is held. A folder without it is still being made, or is not ours. */
const LABEL = ".misfire-temporary";
const MIB = 1024 * 1024;
/** With less room than this, a large result cannot be recorded. */
const LEAST_MIB = 16;

export const TEMP_VARIABLE = process.platform === "win32" ? "TEMP" : "TMPDIR";

export interface TemporaryFolder {
  path: string;
  /** This happens by itself when the process exits. */
  remove(): void;
}

interface Needs {
  /** By default, the user's temporary folder. */
  parent?: string;
  /** Programs will be run from it. */
  programs?: boolean;
  mebibytes?: number;
}

export class UnusableFolder extends UserError {
  /** The problem, without the remedy. */
  readonly reason: string;

  constructor(folder: string, problem: string) {
    const reason = `${folder} ${problem}`;
    super(`The temporary folder ${reason}. Set ${TEMP_VARIABLE} to another folder.`);
    this.reason = reason;
  }
}

const inUse = new Set<string>();
const tidied = new Set<string>();

export function temporaryFolder(purpose: string, needs: Needs = {}): TemporaryFolder {
  const parent = resolve(needs.parent ?? tmpdir());
  if (!tidied.has(parent)) removeLeftovers(parent);
  tidied.add(parent);

  let remove = () => {};
  try {
    requireRoomIn(parent, needs.mebibytes);
    const path = mkdtempSync(join(parent, `${PREFIX}${purpose}-`));
    const release = lockIfPossible(path);
    inUse.add(path);
    remove = atExit(() => {
      inUse.delete(path);
      release?.();
      removeLabelLast(path);
    });
    if (release) writeFileSync(join(path, LABEL), "");
    if (needs.programs && !runsPrograms(path))
      throw new UnusableFolder(parent, "does not let programs run, as when it is mounted noexec");
    return { path, remove };
  } catch (error) {
    remove();
    if (error instanceof UnusableFolder) throw error;
    throw new UnusableFolder(parent, `cannot be written to (${describeError(error)})`);
  }
}

/** A full disk makes the server or an agent fail in ways that would pass for the client's fault. */
export function requireRoom(): void {
  for (const parent of new Set(Array.from(inUse, (path) => dirname(path)))) requireRoomIn(parent);
}

function requireRoomIn(folder: string, mebibytes = LEAST_MIB) {
  const { bavail = 0, blocks = 0, bsize = 0 } = quietly(() => statfsSync(folder)) ?? {};
  const free = Math.floor((bavail * bsize) / MIB);
  // A file system with no limit, such as ramfs, reports no blocks at all.
  if (blocks > 0 && free < mebibytes)
    throw new UnusableFolder(folder, `is full: it has ${free} MiB free, and needs ${mebibytes}`);
}

/** For a library that makes its own folder in `tmpdir()`, and has no option for it. */
export function withTmpdir<T>(folder: string, work: () => T): T {
  const before = process.env[TEMP_VARIABLE];
  process.env[TEMP_VARIABLE] = folder;
  try {
    return work();
  } finally {
    if (before === undefined) delete process.env[TEMP_VARIABLE];
    else process.env[TEMP_VARIABLE] = before;
  }
}

/** Where files cannot be locked the folder still works, but no later run will delete it. */
function lockIfPossible(folder: string) {
  try {
    return tryLock(join(folder, LOCK), { shared: false });
  } catch {
    return undefined;
  }
}

function runsPrograms(folder: string): boolean {
  const probe = join(folder, "probe");
  writeFileSync(probe, "", { mode: 0o700 });
  try {
    accessSync(probe, constants.X_OK);
    return true;
  } catch {
    return false;
  } finally {
    rmSync(probe);
  }
}

function removeLeftovers(parent: string) {
  const names = quietly(() => readdirSync(parent)) ?? [];
  for (const name of names.filter((it) => it.startsWith(PREFIX))) {
    const path = join(parent, name);
    if (quietly(() => isLeftover(path))) removeLabelLast(path);
  }
}

function isLeftover(path: string): boolean {
  const stats = lstatSync(path);
  const isOwn = stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
  return isOwn && existsSync(join(path, LABEL)) && !isLocked(join(path, LOCK));
}

/** If a file cannot be deleted yet, the label stays, and the next run tries again. */
function removeLabelLast(folder: string) {
  const names = quietly(() => readdirSync(folder)) ?? [];
  const contents = names.filter((name) => name !== LABEL).map((name) => join(folder, name));
  if (contents.map(tryToRemove).every(Boolean)) tryToRemove(folder);
}

/** A process that has just been killed may still be writing, and Windows keeps a file that is open. */
export function tryToRemove(path: string): boolean {
  quietly(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  return !existsSync(path);
}

/** For work whose failure is no reason to stop a run. */
function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
