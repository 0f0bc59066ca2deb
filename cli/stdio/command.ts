import { constants, copyFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../package-root.ts";
import { temporaryFolder } from "../process/temporary.ts";
import { WINDOWS } from "../process/windows.ts";

const SERVER = join(packageRoot, "dist/cli/stdio.js");
const NODE_MIB = 128;

export interface StdioCommand {
  /** An executable that takes no arguments. */
  path: string;
  /** This happens by itself when the process exits. */
  remove(): void;
}

/** Whether a client's words have `{command}`. With a dollar in front, it is a shell's variable. */
export const namesCommand = (words: string[]): boolean =>
  words.some((word) => /(?<!\$)\{command\}/.test(word));

/** Makes a server on stdio for the run at `url`. The key is in a private file, and in no argument. */
export function stdioCommand(url: string): StdioCommand {
  const { path: folder, remove } = temporaryFolder("stdio", { programs: true });
  return { path: (WINDOWS ? writeBatchFile : writeShellScript)(folder, url), remove };
}

function writeShellScript(folder: string, url: string): string {
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  const command = [process.execPath, SERVER].map(quote).join(" ");
  const path = join(folder, "misfire");
  writeFileSync(path, `#!/bin/sh\nexport MISFIRE_RUN=${quote(url)}\nexec ${command}\n`, {
    mode: 0o700,
  });
  return path;
}

/**
 * cmd reads a batch file in the console's code page, so only ASCII is safe in it. Other paths go in
 * a script beside it, which it finds by %~dp0, its own folder.
 */
function writeBatchFile(folder: string, url: string): string {
  const [run, server] = [url, pathToFileURL(SERVER).href].map((text) => JSON.stringify(text));
  const script = `process.env.MISFIRE_RUN = ${run};\nawait import(${server});\n`;
  writeFileSync(join(folder, "server.mjs"), script);
  const path = join(folder, "misfire.cmd");
  writeFileSync(path, `@"${nodeInAscii()}" "%~dp0server.mjs"\r\n`);
  return path;
}

let copyOfNode: string | undefined;

/** A Node whose path is not ASCII is copied, once, to a folder beside those of the batch files. */
function nodeInAscii(): string {
  if (/^[ -~]+$/.test(process.execPath)) return process.execPath.replaceAll("%", "%%");
  if (!copyOfNode) {
    const { path } = temporaryFolder("node", { mebibytes: NODE_MIB });
    copyFileSync(process.execPath, join(path, "node.exe"), constants.COPYFILE_FICLONE);
    copyOfNode = `%~dp0..\\${basename(path)}\\node.exe`;
  }
  return copyOfNode;
}
