import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { basename } from "node:path";
import { killWithUs } from "../process/watchdog.ts";

/** Miniflare does not say which process it has started, so we hear of it from Node. */
function guard(message: unknown) {
  const child: ChildProcess = Object(message).process;
  child.once("spawn", () => {
    if (child.pid === undefined || !basename(child.spawnfile).startsWith("workerd")) return;
    child.once("exit", killWithUs(child.pid));
  });
}

// A workerd that outlived us would go on writing to its data folder, under the next server.
subscribe("child_process", guard);
