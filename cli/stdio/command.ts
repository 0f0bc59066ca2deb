import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../package-root.ts";
import { atExit } from "../process/exit.ts";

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
  const folder = mkdtempSync(join(tmpdir(), "misfire-stdio-"));
  const remove = atExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const words = [process.execPath, join(packageRoot, "dist/cli/stdio.js")];
  const [name, text] =
    process.platform === "win32" ? batchFile(url, words) : shellScript(url, words);
  const path = join(folder, name);
  writeFileSync(path, text, { mode: 0o700 });
  return { path, remove };
}

function shellScript(url: string, words: string[]): [name: string, text: string] {
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  const command = words.map(quote).join(" ");
  return ["misfire", `#!/bin/sh\nexport MISFIRE_RUN=${quote(url)}\nexec ${command}\n`];
}

function batchFile(url: string, words: string[]): [name: string, text: string] {
  const quote = (word: string) => `"${word.replaceAll("%", "%%")}"`;
  return [
    "misfire.cmd",
    `@set ${quote(`MISFIRE_RUN=${url}`)}\r\n@${words.map(quote).join(" ")}\r\n`,
  ];
}
