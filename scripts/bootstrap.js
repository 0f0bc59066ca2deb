// Installs and builds whatever is missing or stale. It runs on the machine's own Node, which
// may be 20: the newer one that the rest needs is itself a dependency.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} command */
function run(command) {
  // Progress goes to stderr, so that stdout is only that of the command that was asked for.
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`"${command}" failed. Its output is above.`);
  process.exit(status ?? 1);
}

/** @param {string} folder */
function manifest(folder) {
  const file = join(root, folder, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

const { dependencies, devDependencies } = manifest(".");
const pinned = Object.entries({ ...dependencies, ...devDependencies });
if (pinned.some(([name, version]) => manifest(`node_modules/${name}`).version !== version)) {
  console.error("Installing dependencies…");
  run("npm ci --include=dev --no-audit --no-fund --loglevel=error");
}
run("npm run --silent build");
