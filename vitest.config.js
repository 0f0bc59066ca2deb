import { join } from "node:path";
import { configDefaults, defineConfig } from "vitest/config";
import { SlowFoldersFirst } from "./test/support/order.js";

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: "parts",
          include: ["test/**/*.test.js"],
          // The package's tests install from the registry, and have a command of their own.
          exclude: [...configDefaults.exclude, "test/cli/package/**", "test/verdicts/**"],
          // Most of a test's time goes on waiting for a scripted delay, so files overlap even on two cores.
          maxWorkers: 6,
        },
      },
      {
        extends: true,
        // On a machine that stalls, a timed verdict is rightly left open. So these run last, and alone.
        test: {
          name: "verdicts",
          include: ["test/verdicts/*.test.js"],
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
    // A heap that starts large is collected less often.
    execArgv: ["--min-semi-space-size=64", "--initial-old-space-size=512"],
    sequence: { sequencer: SlowFoldersFirst },
    // No test replaces a module or a global, and loading Miniflare for each file takes a second.
    isolate: false,
    // Tests start Node a thousand times, and this spares each start the compiling.
    env: { NODE_COMPILE_CACHE: join(import.meta.dirname, "node_modules/.cache/node") },
    // Many tests make the server fail, and it says so.
    silent: "passed-only",
    // These only end a test that is stuck, so they leave room for a slow machine.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Below the 20 s of an idle stream's timer, which would make some conditions true by itself.
    expect: { poll: { timeout: 15_000, interval: 50 } },
  },
});
