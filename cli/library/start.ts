import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { recentNode } from "../../bin/node.js";
import type { Address } from "../api.ts";
import { UserError } from "../errors.ts";
import type { ServerOptions } from "../local/options.ts";
import { packageRoot } from "../package-root.ts";

/**
 * Starts a server in a process of its own. There a test's fake timers and mocked fetch cannot
 * reach it, Miniflare's signal handlers cannot reach the test, and Node can be a newer one.
 */
export async function startHosted(
  options: ServerOptions,
): Promise<Address & { stop(): Promise<void> }> {
  const child = fork(join(packageRoot, "dist/cli/host.js"), {
    execPath: recentNode(),
    execArgv: [],
    // In the environment, because arguments can be read by other users and these may hold a token.
    env: { ...process.env, NODE_OPTIONS: "", MISFIRE_HOST: JSON.stringify(options) },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.ref();
    if (child.connected) child.disconnect();
    await exited;
  };

  const [{ url, token, error }] = await Promise.race([
    once(child, "message"),
    exited.then(([code]) => [{ error: `The server exited with ${code} as it started.` }]),
  ]);
  if (error !== undefined) {
    await stop();
    throw new UserError(error);
  }
  // A forgotten stop() must not keep the tests from ending.
  child.unref();
  child.channel?.unref();
  return { url, token, stop };
}
