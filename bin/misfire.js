#!/usr/bin/env node
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { recentNode } from "./node.js";

const main = new URL("../dist/cli/main.js", import.meta.url);
if (!existsSync(main)) {
  fail(
    "Misfire has not been built. In a clone, run npm start. From git, install it again with its prepare script allowed.",
  );
}
const node = findNode();

if (node === process.execPath) await import(main.href);
else relaunch();

function findNode() {
  try {
    return recentNode();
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
function relaunch() {
  const child = spawn(node, [fileURLToPath(main), ...process.argv.slice(2)], { stdio: "inherit" });
  process.on("SIGINT", () => child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  process.on("SIGHUP", () => child.kill("SIGHUP"));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}
