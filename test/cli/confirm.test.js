import { expect, test } from "vitest";
import { Confirmations } from "../../cli/attempt/confirm.ts";

const [hang, twice] = ["hang", "repeated_execution"].map((code) => ({
  code,
  cause: code,
  title: code,
}));

/** An attempt with these findings, of which only a hang rests on time. */
const showing = (...findings) => ({
  judgement: { applicable: true, reached: true, findings, unjudged: [] },
  timedCauses: findings.includes(hang) ? [hang.cause] : [],
  disturbed: false,
  reused: false,
});

/** Gives the verdict on these attempts, and how many of them it did not need. */
async function settle(attempts, confirmations = new Confirmations()) {
  const { judgement } = await confirmations.settle(async () => attempts.shift());
  return { ...judgement, unused: attempts.length };
}

test("a finding that does not rest on time needs no second attempt", async () => {
  expect(await settle([showing(twice), showing()])).toMatchObject({ findings: [twice], unused: 1 });
});

test("one that does is left open if a second attempt disagrees", async () => {
  expect(await settle([showing(hang, twice), showing()])).toMatchObject({
    findings: [twice],
    unjudged: [{ code: "hang", reason: expect.stringContaining("Two attempts disagree") }],
  });
});

test("a cause is confirmed once for all cases", async () => {
  const confirmations = new Confirmations();
  const another = () => settle([showing(hang), showing(hang)], confirmations);
  expect([await another(), await another()]).toMatchObject([
    { findings: [hang], unused: 0 },
    { findings: [hang], unused: 1 },
  ]);
});

test("a disturbed attempt is made again, three times in all", async () => {
  const attempts = Array(4).fill({ ...showing(), disturbed: true });
  expect((await settle(attempts)).unused).toBe(1);
});
