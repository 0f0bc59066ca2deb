import { test } from "vitest";
import { SETTINGS, StandIns } from "../accounts/stand-ins.js";
import { member } from "../accounts/visitor.js";
import { start } from "./server.js";

const standIns = new StandIns();

// biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern.
const hosted = test.extend("host", { scope: "worker" }, async ({}, { onCleanup }) => {
  const host = await start({ settings: SETTINGS }, standIns.adjust);
  onCleanup(host.stop);
  return host;
});

/**
 * A new account for the tests of a file, on a server that outlives the file, which spares a start.
 * It has the `url`, `token` and helpers of a `sharedServer`, but not its stores or its owner.
 */
export function sharedAccount() {
  const account = {};
  hosted.beforeAll(async ({ host }) => {
    const signedIn = await member(host, standIns);
    Object.assign(account, signedIn, { url: host.url, token: signedIn.me.apiToken });
  });
  return account;
}
