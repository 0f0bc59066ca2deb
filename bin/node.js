// Miniflare crashes on Node 20, which many machines still have. This file must run there.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const PINNED = require("../package.json").devDependencies.node;
const NEEDED = "22.19";

/** @param {string} version */
function rank(version) {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major * 1000 + minor;
}

/** @param {string} version */
const isRecent = (version) => rank(version) >= rank(NEEDED);

/**
 * The path of a Node that can run the server: this one, else the pinned one, which is in a
 * checkout already and otherwise comes from npm's cache or the registry.
 */
export function recentNode({ quiet = false } = {}) {
  if (isRecent(process.versions.node)) return process.execPath;
  const notice = `Misfire needs Node ${NEEDED} or later and this is ${process.versions.node}, so it runs on Node ${PINNED}, which npm downloads the first time.`;
  if (!quiet) console.error(notice);
  const name = process.platform === "win32" ? "node.exe" : "node";
  const inCheckout = fileURLToPath(new URL(`../node_modules/node/bin/${name}`, import.meta.url));
  const fromNpm = ["exec", "--yes", "--prefer-offline", `--package=node@${PINNED}`, "--", "node"];
  const found = (existsSync(inCheckout) && ask(inCheckout, [])) || ask("npm", fromNpm);
  if (found) return found;
  throw new Error(
    `npm could not provide Node ${PINNED}: it needs the registry once, and ignore-scripts off. Mend that, or install Node ${NEEDED} or later.`,
  );
}

/**
 * Signals would not reach a Node that npm had started, so it is only asked where it is. With
 * ignore-scripts the answer comes from the old one, so it is asked its version too.
 *
 * @param {string} command
 * @param {string[]} args
 */
function ask(command, args) {
  // It is loaded here, so that a recent Node starts without it.
  const spawn = /** @type {typeof import("cross-spawn")} */ (require("cross-spawn"));
  const { stdout } = spawn.sync(command, [...args, "-p", "process.version+process.execPath"], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [, version, path] = /^v(\d+\.\d+\.\d+)(.+?)\r?$/m.exec(stdout ?? "") ?? [];
  return version && isRecent(version) ? path : undefined;
}
