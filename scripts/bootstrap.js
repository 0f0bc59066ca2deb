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
const stale = pinned
  .filter(([name, version]) => manifest(`node_modules/${name}`).version !== version)
  .map(([name]) => name);
// Once it is installed, npm runs this on the pinned Node, and Windows cannot delete a running program.
const onPinnedNode = process.execPath.startsWith(join(root, "node_modules"));
if (onPinnedNode && stale.includes("node")) {
  console.error('The pinned Node has changed, and cannot replace itself. Run "npm ci".');
  process.exit(2);
}
if (stale.length > 0) {
  console.error("Installing dependencies…");
  const install = onPinnedNode ? "install --no-save" : "ci";
  run(`npm ${install} --include=dev --no-audit --no-fund --loglevel=error`);
}
run("npm run --silent build");
