import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { bundled } from "../support/bundle.js";

const server = sharedAccount();
const [NODE, SUITE] = bundled("node_modules/@modelcontextprotocol/conformance/dist/index.js");
const IN_BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];

/** The official suite's server scenarios that need no fixtures, and what Misfire runs for each. */
const CHECKS = [
  ["2025-11-25", "baseline", ["server-initialize", "ping", ...IN_BOTH]],
  ["2025-11-25", "session.healthy", ["server-session-lifecycle", "server-sse-multiple-streams"]],
  [
    "2026-07-28",
    "baseline",
    [
      ...IN_BOTH,
      "caching",
      "http-header-validation",
      "sep-2164-resource-not-found",
      "input-required-result-unsupported-methods",
    ],
  ],
  ["2026-07-28", "compat.sdk_v2", ["http-custom-header-server-validation"]],
].flatMap(([revision, scenario, names]) => names.map((name) => [name, revision, scenario]));

test.each(CHECKS)("conformance: %s on %s", async (name, revision, scenario) => {
  const { url } = await server.arm(scenario);
  const args = [SUITE, "server", "--url", url, "--scenario", name, "--spec-version", revision];
  const { stdout } = await promisify(execFile)(NODE, args).catch((failure) => failure);
  expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
});
