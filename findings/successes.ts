/** The calls that a client reported as successes, though none of their requests got a result. */

import { met, unknown, type Verdict, type Verdicts } from "./expectation.ts";
import { asksForResult, type Row } from "./rows.ts";
import { callsOf, hasFailed, type Step, type Transcript } from "./transcript.ts";

/** `judge` is given each such call, with its last request. Any other call has been reported truly. */
export const judgeSuccesses = (
  transcript: Transcript,
  listed: boolean,
  judge: (step: Step, last: Row) => Verdict,
): Verdicts =>
  callsOf(transcript).map((step) => {
    const last = step.calls.findLast(asksForResult);
    if (hasFailed(step) || step.calls.some(({ outcome }) => outcome === "result")) return met();
    if (step.outcome === "success") return last && judge(step, last);
    return step.outcome === "unclear" && listed
      ? unknown(`The client did not say whether the call had failed. ${step.account}`)
      : undefined;
  });
