import { broken, type Expectation, type FindingText } from "../expectation.ts";
import { judgeSuccesses } from "../successes.ts";

const TAKES_INVALID: FindingText = {
  cause: "takes_invalid",
  severity: "medium",
  title: "Treats an invalid response as a success",
  why: "Such a response comes from a broken server or a proxy, and does not show that the call succeeded.",
  remedy:
    "Report a success only for a 2xx whose body has the request's id, no error, and a result with content.",
};

export const rejectsInvalid: Expectation = {
  says: "Takes no invalid response for a success",
  code: "false_success",
  ofFailure: true,
  needs: ["outcomes"],
  check: (transcript, { about = "an invalid response" }) =>
    judgeSuccesses(transcript, true, (step) =>
      broken(TAKES_INVALID, `The call got ${about}, and the client reported a success.`, { step }),
    ),
};
