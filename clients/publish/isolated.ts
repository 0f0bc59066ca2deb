/** Runs the command line so that what it starts can reach nothing of the user's, and no other host. */

import { spawnSync } from "node:child_process";
import { mkdtempDisposableSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { whichCommandSync } from "which-command";

const LOOPBACK_ONLY = [
  "--net",
  "--map-root-user",
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
];

/** It takes Linux, with `unshare` and `ip`, and the right to make namespaces. */
export const canIsolate = (): boolean =>
  spawnSync("unshare", [...LOOPBACK_ONLY, "true"]).status === 0;

/** The environment is empty, and PATH has only what a sweep needs, and `programs`. Gives the exit code. */
export function runMisfire(words: string[], { programs = [], isolate = true }: Options = {}) {
  using home = mkdtempDisposableSync(join(tmpdir(), "misfire-home-"));
  for (const name of new Set(["node", "sh", "ps", ...programs])) {
    const path = name === "node" ? process.execPath : whichCommandSync(name);
    if (path) symlinkSync(path, join(home.path, name));
  }
  const variables = [`PATH=${home.path}`, `HOME=${home.path}`, "PYTHONPATH=driver"];
  const clean = ["-i", ...variables, "node", "bin/misfire.js", ...words];
  return isolate
    ? spawnSync("unshare", [...LOOPBACK_ONLY, "env", ...clean], { stdio: "inherit" }).status
    : spawnSync("env", clean, { stdio: "inherit" }).status;
}

interface Options {
  programs?: string[];
  isolate?: boolean;
}
