import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { user } from "./support/command.js";
import { survivorsOf } from "./support/processes.js";
import { driver, sweeper } from "./support/sweep.js";

const sweep = sweeper(sharedAccount());

/** The control case, and then three attempts at one more. Gives the process of each start of a client. */
async function sweepWith(...flags) {
  const me = user();
  const only = ["--only", "result.quiet_error", "--repeat", "3", "--concurrency", "1"];
  const { totals } = await sweep(only, driver("--reusable", ...flags), me);
  const pids = me.read("processes").trim().split("\n").map(Number);
  await expect.poll(() => survivorsOf(pids.map((pid) => ({ pid })))).toEqual([]);
  return { totals, processes: pids.map((pid) => [...new Set(pids)].indexOf(pid)) };
}

test("one process of a reusable driver serves case after case, and ends with the sweep", async () => {
  expect(await sweepWith()).toMatchObject({ totals: { clean: 1 }, processes: [0, 1, 1, 1] });
});

test("what only a used process shows is no finding", async () => {
  const { totals, processes } = await sweepWith("--spoils");
  expect(totals).toMatchObject({ clean: 1, findings: 0 });
  expect(new Set(processes).size).toBe(4);
  expect(processes).toHaveLength(6);
});

test("a process in which something is still running serves no other case", async () => {
  expect((await sweepWith("--restless")).processes).toEqual([0, 1, 2, 3]);
});
