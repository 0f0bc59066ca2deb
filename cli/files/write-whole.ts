import {
  accessSync,
  constants,
  fstatSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { errorCode } from "../errors.ts";

/** It reads `__filename`, which a bundle does not have, so it is loaded and not bundled. */
const atomic = (): typeof import("write-file-atomic") =>
  createRequire(import.meta.url)("write-file-atomic");

/** Replaces a file with `text`. If that fails, as on a full disk, the file stays as it was. */
function writeWhole(path: string, text: string): void {
  // The library would not notice a short write, which is how a disk fills up. writeFileSync does.
  atomic().sync(path, "", { tmpfileCreated: (draft) => writeFileSync(draft, text) });
}

/** Gives the function that writes to a path that a user has named. Throws if that cannot work. */
export function writerFor(path: string): (text: string) => void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new Error("it is a folder");
  const own = stats && [process.stdout, process.stderr].find(({ fd }) => isOpenAs(fd, stats));
  if (own) return (text) => own.write(text);
  if (stats) accessSync(path, constants.W_OK);
  // A pipe or a device cannot be replaced, and has no old content to lose.
  if (stats && !stats.isFile()) return (text) => writeFileSync(path, text);

  const file = stats ? realpathSync(path) : endOfLinks(path);
  accessSync(dirname(file), constants.W_OK);
  return (text) => {
    try {
      writeWhole(file, text);
    } catch (error) {
      // A file that is mounted into a container by itself can only be overwritten.
      if (errorCode(error) !== "EBUSY") throw error;
      writeFileSync(file, text);
    }
  };
}

/** True for /dev/stdout, and for the file that stdout is redirected to. */
function isOpenAs(fd: number, { dev, ino }: Stats): boolean {
  const open = fstatSync(fd);
  return ino !== 0 && open.ino === ino && open.dev === dev;
}

/** Where a symbolic link to a file that does not exist yet leads. */
const endOfLinks = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
    ? endOfLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)))
    : path;
