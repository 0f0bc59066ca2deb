import { TOGETHER } from "../../core/plan.ts";
import { hasAnotherAnswer, MIXES_UP_ANSWERS } from "../content.ts";
import { broken, type Expectation, met, unreached } from "../expectation.ts";
import { isCall, overlap, shows } from "../rows.ts";
import { callsOf, resultText } from "../transcript.ts";

export const matchesAnswers: Expectation = {
  says: "Gives each of several calls its own answer",
  code: "lost_content",
  steps: [TOGETHER],
  needs: ["moreCalls", "results", "markers"],
  check(transcript) {
    const calls = transcript.rows.filter(isCall);
    if (!calls.some((row) => calls.some((other) => other !== row && overlap(row, other))))
      return unreached("The client sent its calls one at a time, so none was open beside another.");
    return callsOf(transcript)
      .filter(({ outcome }) => outcome === "success")
      .map((step) => {
        if (!hasAnotherAnswer(transcript, step))
          return step.calls.some((row) => shows(resultText(step), row)) ? met() : undefined;
        const evidence = "Of the calls that were made together, one was given another's result.";
        return broken(MIXES_UP_ANSWERS, evidence, { step });
      });
  },
};
