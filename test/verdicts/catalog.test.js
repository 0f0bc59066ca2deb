// The safety net: whatever changes in the catalog or the judge, a sound client stays clean.
import { expect, test } from "vitest";
import { user } from "../cli/support/command.js";
import { CAREFUL } from "./support.js";

test.each([
  ["over HTTP", ["--client", "careful"], 200],
  ["on a legacy revision", ["--", ...CAREFUL, "legacy"], 180],
  ["over stdio", ["--client", "careful", "--transport", "stdio"], 120],
])("the careful client is clean in every case that applies %s", async (_, words, least) => {
  const me = user();
  const { code } = await me.run("sweep", "--json", "sweep.json", "--fail-on", "low", words);
  const { cases, totals } = me.readJson("sweep.json");
  const others = cases.filter(({ status }) => status !== "clean" && status !== "inapplicable");
  expect(
    others.map(({ id, reason, findings, unjudged }) => ({ id, reason, findings, unjudged })),
  ).toEqual([]);
  expect(totals.clean).toBeGreaterThanOrEqual(least);
  expect(code).toBe(0);
});

test("the reference client gives real findings, with nothing more installed", async () => {
  const { code, stdout } = await user().run(
    "sweep",
    "--client",
    "reference",
    "--only",
    "session.expired",
  );
  expect(stdout).toMatch(/HIGH +Does not recover from an expired session/);
  expect(stdout).toMatch(/Rerun .*sweep --only session.expired:not_found --client reference/);
  expect(code).toBe(0);
});
