import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { given } from "../rows.ts";
import { judgeSuccesses } from "../successes.ts";
import { passesOnHandle, taskOf } from "../tasks.ts";
import { callsOf, DOING, resultText } from "../transcript.ts";

const HIDES_FAILURE: FindingText = {
  cause: "hides_failure",
  severity: "high",
  title: "Passes on a failed call as a success",
  why: "The application and the model go on as if the work had been done.",
  remedy: "Throw, or give a result whose isError is true, whenever no result came.",
};

export const DROPS_IS_ERROR: FindingText = {
  cause: "drops_is_error",
  severity: "high",
  title: "Passes on a tool's error as a success",
  why: "An error's text need not sound like one, so the application and the model go on as if the work had been done.",
  remedy: "Keep isError when converting a result, or throw with the result's text.",
};

/** The flag, inside a wrapper or a text, or as other libraries spell it. */
const ANOTHER_FLAG = /\bis_?error\W{1,8}true|\bstatus\W{1,8}error/i;

export const reportsFailure: Expectation = {
  says: "Reports a call that failed, or was never answered, as a failure",
  code: "false_success",
  holds: "always",
  explains: ["lost_content"],
  ofFailure: true,
  needs: ["outcomes"],
  check: (transcript, { listed }) => [
    // A client that failed to connect has reported that, and made no call.
    callsOf(transcript).length === 0 && transcript.steps.length > 0 ? met() : undefined,
    judgeSuccesses(transcript, listed, (step, last) => {
      const passedOn = resultText(step);
      const isTask = taskOf(last) !== undefined;
      // A handle that says how its task ended is no success, and one that does not yet is no failure.
      if (passesOnHandle(last, passedOn) || (isTask && /\bstatus\W{1,8}failed/.test(passedOn)))
        return met();
      if (last.outcome === "tool_error") {
        const evidence = "The result had isError: true, and the client reported a success.";
        return ANOTHER_FLAG.test(passedOn) ? met() : broken(DROPS_IS_ERROR, evidence, { step });
      }
      // Whether an invalid response may be read is for rejects_invalid to say.
      if (last.outcome === "malformed") return met();
      // It found the tool's real result after all, or left the round trip to the application.
      const real = step.calls.flatMap(({ markers }) => markers).filter((it) => it.part !== "error");
      if (real.some(({ word }) => passedOn.includes(word))) return met();
      if (last.outcome === "input_required" && /request_?state/i.test(passedOn)) return met();
      // With no markers, a response that was cut or came under an error status may have been read.
      const unmarked = !transcript.run.script.server?.markers || step.result === undefined;
      if (unmarked && last.executed && last.status !== null && !isTask) return met();
      const evidence = `${DOING[step.do]} got ${given(last)}, and the client reported a success.`;
      return broken(HIDES_FAILURE, evidence, { step });
    }),
  ],
};
