/** What `misfire stdio` keeps between the processes that one application starts with the same flags. */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ArmingFlags } from "../arming.ts";
import { describeError, UserError } from "../errors.ts";
import { isAlive } from "../process/table.ts";
import { applicationId } from "./parent.ts";

/** A folder for this application and these flags. Those of applications that have ended are deleted. */
export function folderOfApplication(
  data: string,
  flags: ArmingFlags & { url?: string; upstream?: string },
): string {
  const { url, scenario, param, script, tools, upstream } = flags;
  // An edited file is another script.
  const texts = [script, tools].map(
    (file) => file && existsSync(file) && readFileSync(file, "hex"),
  );
  const hash = createHash("sha256").update(JSON.stringify([url, scenario, param, texts, upstream]));
  const all = join(data, "stdio");
  const folder = join(all, `${applicationId()}-${hash.digest("hex").slice(0, 16)}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(all).filter(isOfEndedApplication))
      rmSync(join(all, name), { recursive: true, force: true });
  } catch (error) {
    throw new UserError(
      `Cannot write to ${data} (${describeError(error)}). Choose another folder with --data.`,
    );
  }
  return folder;
}

/** The data folder is the user's choice, so it may hold files that are not ours. */
function isOfEndedApplication(name: string): boolean {
  const [, pid] = /^(\d+)-[\da-f]{16}$/.exec(name) ?? [];
  return pid !== undefined && !isAlive(Number(pid));
}

/** The path of the URL of the run that the application's last process had. It holds the run's key. */
export const lastRun = {
  read: (folder: string): string | undefined =>
    existsSync(join(folder, "run")) ? readFileSync(join(folder, "run"), "utf8") : undefined,
  write: (folder: string, path: string): void =>
    writeFileSync(join(folder, "run"), path, { mode: 0o600 }),
};
