import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/cli/package/*.test.js"],
    testTimeout: 180_000,
    // An install from git fetches every development dependency, and builds.
    hookTimeout: 600_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
  },
});
