import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { fixture, user } from "./support/command.js";
import { survivorsOf } from "./support/processes.js";
import { hasPython, python } from "./support/python.js";
import { driver, sweeper } from "./support/sweep.js";

const sweep = sweeper(sharedAccount());

/** The control case, and then three attempts at one more. Gives the process of each start of a client. */
async function sweepWith(command) {
  const me = user();
  const only = ["--only", "result.quiet_error", "--repeat", "3", "--concurrency", "1"];
  const { totals, notes } = await sweep(only, command, me);
  const pids = me.read("processes").trim().split("\n").map(Number);
  await expect.poll(() => survivorsOf(pids.map((pid) => ({ pid })))).toEqual([]);
  return { totals, notes, processes: pids.map((pid) => [...new Set(pids)].indexOf(pid)) };
}

test("one process of a reusable driver serves case after case, and ends with the sweep", async () => {
  expect(await sweepWith(driver("--reusable"))).toMatchObject({
    totals: { clean: 1 },
    processes: [0, 0, 0, 0],
  });
});

test("what only a used process shows is no finding, and gets a note", async () => {
  const { totals, notes, processes } = await sweepWith(driver("--reusable", "--spoils"));
  expect(totals).toMatchObject({ clean: 1, findings: 0 });
  expect(notes).toContainEqual(
    expect.stringMatching(/^result\.quiet_error: .* had served other cases, and not in a new one/),
  );
  expect(new Set(processes).size).toBe(4);
  expect(processes).toHaveLength(7);
});

test("a process in which something is still running serves no other case", async () => {
  expect((await sweepWith(driver("--reusable", "--restless"))).processes).toEqual([0, 1, 2, 3]);
});

test.skipIf(!hasPython).each([
  ["calm", [0, 0, 0, 0]],
  ["restless", [0, 1, 2, 3]],
])("a %s Python driver uses the processes %j", async (mood, processes) => {
  const command = python(fixture("reusable.py")[1], mood);
  expect(await sweepWith(command)).toMatchObject({ totals: { clean: 1 }, processes });
});
