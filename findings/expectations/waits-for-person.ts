import { broken, type Expectation, type FindingText, met, unreached } from "../expectation.ts";
import { describeFailure, mustSucceed } from "../failure.ts";
import { callsOf, hasFailed } from "../transcript.ts";
import { seconds } from "../words.ts";
import { failsOn } from "./accepts.ts";

const TIMES_OUT_ON_A_PERSON: FindingText = {
  cause: "times_out_on_a_person",
  severity: "medium",
  title: "Times out a call while the user is still filling in its form",
  why: "A person who takes a minute over a form loses the call, and all that they typed.",
  remedy:
    "Stop the call's timer while the server waits for the person, and start it again once they have answered.",
};

const ANSWERED_AT_ONCE =
  "The form was answered within the client's timeout. A driver has to hand it to fillForm, where Misfire plays a slow person.";

export const waitsForPerson: Expectation = {
  says: "Does not count a person's time against the call's timeout",
  code: "rejects_legal",
  explains: ["rejects_legal", "hang", "vague_error"],
  needs: ["outcomes", "times", "timeout", "deadline"],
  check(transcript, terms) {
    const { timeoutMs = Infinity } = transcript;
    const [step] = callsOf(transcript);
    if (!step) return undefined;
    if (hasFailed(step) && step.timedOut) {
      const evidence = `The server asked for a form, and the person took longer than the client's timeout of ${seconds(timeoutMs)}. ${describeFailure(step)}`;
      return broken(TIMES_OUT_ON_A_PERSON, evidence, { step, timed: true });
    }
    const verdict = mustSucceed(transcript, step, failsOn(terms));
    if (verdict?.is !== "met") return verdict;
    return step.end - step.start > timeoutMs ? met() : unreached(ANSWERED_AT_ONCE);
  },
  byRecord: ({ unseen }) => (unseen.deadline ? undefined : unreached(ANSWERED_AT_ONCE)),
};
