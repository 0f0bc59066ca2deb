import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { callsOf } from "../transcript.ts";

const RESENDS_INVALID_CALL: FindingText = {
  cause: "resends_invalid_call",
  severity: "low",
  title: "Keeps sending a call that the server has refused as invalid",
  why: "The same call gets the same answer, so the application only waits longer for the error.",
  remedy: "Retry only temporary failures, such as 429 and 503. Report -32602 at once.",
};

const INVALID_PARAMS = -32602;
/** A client may fetch the tool's schema again, and try once more with that. */
const FAIR_TRIES = 2;

export const heedsRefusal: Expectation = {
  says: "Does not keep sending a call that was refused as invalid",
  code: "loop",
  ofFailure: true,
  needs: ["retries"],
  check: (transcript) =>
    callsOf(transcript).map((step) => {
      const { length } = step.calls.filter(({ errorCode }) => errorCode === INVALID_PARAMS);
      if (length <= FAIR_TRIES * (step.runs ?? Infinity)) return met();
      const evidence = `The client sent the same call ${length} times, and got ${INVALID_PARAMS} each time.`;
      return broken(RESENDS_INVALID_CALL, evidence, { step });
    }),
};
