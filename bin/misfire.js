#!/usr/bin/env node
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { recentNode } from "./node.js";

const main = new URL("../dist/cli/main.js", import.meta.url);
// Only a clone has this, so the first command there installs and builds what it needs.
const bootstrap = new URL("../scripts/bootstrap.js", import.meta.url);
if (!existsSync(main) && existsSync(bootstrap)) await import(bootstrap.href);
if (!existsSync(main))
  fail("Misfire has not been built. Install it again, with its prepare script allowed.");
/** An application has launched it, and reads its pipes and watches its life. */
const isServer = process.argv[2] === "stdio";
const node = findNode();

if (node === process.execPath) await import(main.href);
else await relaunch();

function findNode() {
  try {
    return recentNode({ quiet: isServer });
  } catch (error) {
    return fail(error instanceof Error ? error.message : String(error));
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}

/** PATH stays as it is, so the user's own commands still get the user's own Node. */
async function relaunch() {
  const { spawn } = await import("node:child_process");
  const child = spawn(
    node,
    [fileURLToPath(main), ...process.argv.slice(2)],
    // By the channel, the child learns that this process has been killed.
    { stdio: [0, 1, 2, "ipc"], env: { ...process.env, MISFIRE_PARENT: `${process.ppid}` } },
  );
  // On Windows the console tells the child too, and kill() would end it before it had cleaned up.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}
