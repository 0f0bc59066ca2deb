import { groupBy } from "../../core/group.ts";
import { TOGETHER } from "../../core/plan.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { callsOf, hasFailed } from "../transcript.ts";
import { quoted } from "../words.ts";

const FAILS_SIBLINGS: FindingText = {
  cause: "fails_siblings",
  severity: "medium",
  title: "Fails other open calls when one call fails",
  why: "The other tools may have run, and their results are lost.",
  remedy: "Give each request its own timeout and error, and let none wait behind another.",
};

/** The cases that expect this strike one call of those that are made together. */
export const keepsSiblings: Expectation = {
  says: "Of calls made together, fails only the one at fault",
  code: "no_recovery",
  steps: [TOGETHER],
  needs: ["moreCalls"],
  check: (transcript) =>
    [...groupBy(callsOf(transcript), ({ turn }) => turn).values()].map((together) => {
      // A call that was never sent is not beside the others. It may have met a circuit breaker.
      const failed = together.filter((step) => hasFailed(step) && step.calls.length > 0);
      if (failed.length < 2) return met();
      const errors = new Set(failed.map(({ error, outcome }) => quoted(error ?? outcome)));
      const evidence = `One of ${together.length} calls met the fault, and ${failed.length} failed, with ${[...errors].join(" and ")}.`;
      return broken(FAILS_SIBLINGS, evidence, { timed: failed.some(({ timedOut }) => timedOut) });
    }),
};
