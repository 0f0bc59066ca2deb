/**
 * Where an agent or a gateway runs. Agents look for settings in every folder above the working one, so a new home
 * folder alone does not keep the user's settings from them.
 */

import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { UserError } from "../errors.ts";
import { foldersUpFrom, isInside } from "../process/paths.ts";
import { TEMP_VARIABLE, temporaryFolder, UnusableFolder } from "../process/temporary.ts";
import { WINDOWS } from "../process/windows.ts";

/** What marks a project, or holds an agent's settings, keys or instructions. */
const SETTINGS = [
  ...[".git", ".github", ".vscode", ".env", ".env.local", ".mcp.json", ".agents"],
  ...[".claude", ".codex", ".copilot", ".gemini", ".opencode", ".qwen"],
  ...["opencode.json", "opencode.jsonc", "AGENTS.md", "AGENTS.override.md", "CONTEXT.md"],
  ...["CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "QWEN.md"],
];
/** An agent may unpack itself there, as Copilot CLI does. */
const NEEDS = { programs: true, mebibytes: 512 };

/** A temporary folder with nothing of the user's above it. `more` are further names of settings. */
export function isolatedPlace(more: string[]): string {
  const reasons = [];
  for (const parent of candidates()) {
    const settings = settingsAbove(parent, [...SETTINGS, ...more]);
    if (homes().some((home) => isInside(home, parent))) {
      reasons.push(`${parent} is in your home folder`);
    } else if (settings) {
      reasons.push(`from ${parent} it would find ${settings}`);
    } else {
      try {
        return temporaryFolder("agent", { ...NEEDS, parent }).path;
      } catch (error) {
        if (!(error instanceof UnusableFolder)) throw error;
        reasons.push(error.reason);
      }
    }
  }
  throw new UserError(
    `There is no temporary folder in which to run the program: ${reasons.join("; ")}. Set ${TEMP_VARIABLE} to a folder that has no settings in it or above it.`,
  );
}

/** On Windows the user's temporary folder is in their profile, so one of the others is usual. */
function candidates(): string[] {
  const { ProgramData, PUBLIC } = process.env;
  return real([tmpdir(), ...(WINDOWS ? [ProgramData, PUBLIC] : ["/tmp", "/var/tmp"])]);
}

/** An account whose home is the root, as in some containers, has no folder outside it. */
const homes = () =>
  real([homedir(), homeOfAccount()]).filter((home) => foldersUpFrom(home).length > 1);

function homeOfAccount(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    // A container may run as an id that has no account.
    return undefined;
  }
}

/** An agent sees its working folder with links and short names resolved. */
const real = (folders: (string | undefined)[]): string[] => [
  ...new Set(folders.flatMap((it) => (it && existsSync(it) ? realpathSync.native(it) : []))),
];

const settingsAbove = (folder: string, names: string[]) =>
  foldersUpFrom(folder)
    .flatMap((above) => names.map((name) => join(above, name)))
    .find((path) => existsSync(path));
