import { call, pause } from "../../core/plan.ts";
import { broken, type Expectation, type FindingText, met, type Verdict } from "../expectation.ts";
import { describeFailure, mustSucceed } from "../failure.ts";
import { given, isFaulted, type Row, shows } from "../rows.ts";
import { fillerTools, missingFrom, soundTools } from "../tools.ts";
import { errorText, hasFailed, type Step, type Transcript } from "../transcript.ts";
import { hasToken } from "../words.ts";
import { failsOn, leadOf } from "./accepts.ts";
import { keepsText } from "./keeps-text.ts";

const isScriptedError = (row: Row) =>
  isFaulted(row) && (row.outcome === "rpc_error" || row.outcome === "tool_error");

export const readsAnswers: Expectation = {
  says: "Succeeds where the server gives a result, offers every tool, and passes on an error where the server gives one. With `value`, delivers those characters unchanged",
  code: "rejects_legal",
  explains: ["rejects_legal", "hang", "vague_error"],
  steps: [call("first"), pause(100), call("second")],
  needs: ["outcomes"],
  check(transcript, terms) {
    const { steps, unseen } = transcript;
    const needed = steps.filter((step) => ["connect", "list", "call"].includes(step.do));
    // What follows a step that failed may fail for that reason alone.
    for (const step of needed) {
      const verdict = judgeStep(transcript, step, failsOn(terms), leadOf(terms));
      if (verdict?.is !== "met") return verdict;
    }
    if (!needed.some((step) => step.do === "call")) return undefined;
    const seesText = terms.value && !keepsText.needs.some((need) => unseen[need]);
    return [met(), seesText ? keepsText.check(transcript, terms) : undefined];
  },
};

function judgeStep(
  transcript: Transcript,
  step: Step,
  finding: FindingText,
  lead: string,
): Verdict | undefined {
  const { run, unseen } = transcript;
  const error = step.calls.findLast(isScriptedError);
  if (error && !step.timedOut && step.outcome !== "crash") {
    // An error that passes for a success is for reports_failure to find.
    if (unseen.errors || !hasFailed(step) || isPassedOn(error, step)) return met();
    const evidence = `${lead}The call got ${given(error)}, and the client did not pass that on. ${describeFailure(step)}`;
    return broken(finding, evidence, { step });
  }
  const names = [...soundTools(run.script), ...fillerTools(run.script)];
  const missing = step.tools && !unseen.tools && missingFrom(step, names, transcript);
  if (missing && missing.length > 0) {
    const evidence = `${lead}The client's list lacks ${missing.slice(0, 5).join(", ")}.`;
    return broken(finding, evidence, { step, timed: step.racy });
  }
  // A client that waits out its timeout after an error has not read it.
  return mustSucceed(transcript, error ? { ...step, calls: [] } : step, finding, lead);
}

const isPassedOn = (error: Row, step: Step) =>
  error.markers.length === 0 ||
  step.calls.some((row) => shows(errorText(step), row)) ||
  (error.errorCode !== null && hasToken(errorText(step), error.errorCode));
