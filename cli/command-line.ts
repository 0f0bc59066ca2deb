/** Commands as a report quotes them, for the user to paste. */

import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { whichCommandSync } from "which-command";
import manifest from "../package.json" with { type: "json" };
import { packageRoot } from "./package-root.ts";
import { foldersUpFrom, isInside } from "./process/paths.ts";
import { WINDOWS } from "./process/windows.ts";
import { joinForWindows } from "./process/words.ts";

export const commandLine = (words: string[], windows = WINDOWS): string =>
  words.map(windows ? quoteForWindows : quoteForPosix).join(" ");

/** The arguments that give a sweep this client. PowerShell drops a bare `--`. */
export const clientArguments = (words: string[], windows = WINDOWS): string =>
  commandLine(windows ? ["--command", joinForWindows(words)] : ["--", ...words], windows);

const quoteForPosix = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** cmd and PowerShell read double quotes alike, but for a few characters. Those are for PowerShell. */
function quoteForWindows(word: string): string {
  if (/^(--?[\w-]+|[\w./\\][\w+=:./\\-]*)$/.test(word)) return word;
  if (!/["$`\u201c-\u201e\r\n]|%.*%|\\$/.test(word)) return `"${word}"`;
  return `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}

let shortest: string | undefined;

/** What starts this copy of Misfire from the user's shell, in this folder. */
export function program(): string {
  shortest ??= findProgram();
  return shortest;
}

function findProgram(): string {
  const bin = join(packageRoot, "bin", "misfire.js");
  const isBin = (file: string) => existsSync(file) && realpathSync(file) === realpathSync(bin);
  const installsUs = (folder: string) =>
    isBin(join(folder, "node_modules", manifest.name, "bin", "misfire.js"));

  // npm adds these folders for its scripts, and the user's shell does not have them.
  const folders = process.env.PATH?.split(delimiter).filter((it) => !it.includes("node_modules"));
  const onPath = whichCommandSync("misfire", { path: folders?.join(delimiter) });
  // On Windows, a global install is a .cmd file beside node_modules.
  if (onPath && (isBin(onPath) || installsUs(dirname(onPath)))) return "misfire";

  const here = process.cwd();
  if (foldersUpFrom(here).some(installsUs)) return "npx --no-install misfire";
  return commandLine(["node", isInside(here, bin) ? relative(here, bin) : bin]);
}
