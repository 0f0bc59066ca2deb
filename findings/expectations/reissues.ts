import { struckCall } from "../content.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { hasFailed } from "../transcript.ts";

const DOES_NOT_REISSUE: FindingText = {
  cause: "does_not_reissue",
  severity: "low",
  title: "Does not send a request again after its stream broke",
  why: "On 2026-07-28 a stream cannot be resumed, so each dropped connection fails a request that was safe to repeat.",
  remedy:
    "When a response's stream ends with no answer, send the request again with a new id. Leave that to the application only for a tool that is neither read-only nor idempotent.",
};

export const reissues: Expectation = {
  says: "Sends a request again when its stream has broken",
  code: "mistake",
  ofFailure: true,
  needs: ["outcomes", "retries", "choices"],
  check(transcript) {
    const { step, row } = struckCall(transcript) ?? {};
    if (!step || !row) return undefined;
    if (step.calls.some(({ seq }) => seq > row.seq)) return met();
    // A client that waits out its timeout has not seen the break, which is a finding of its own.
    if (!hasFailed(step) || step.timedOut) return undefined;
    const evidence =
      "The stream of a read-only call ended with no response. The client failed the call, and did not send it again.";
    return broken(DOES_NOT_REISSUE, evidence, { step });
  },
};
