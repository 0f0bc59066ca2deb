import { struckCall } from "../content.ts";
import { broken, type Expectation, met, unknown } from "../expectation.ts";
import { isReply } from "../rows.ts";
import { seconds } from "../words.ts";
import { failsOn } from "./accepts.ts";

/** Less than this is taken for a slow machine. */
const PROMPTLY_MS = 2000;

export const replies: Expectation = {
  says: 'Replies to a request of the server with a result, or with an error too if `value` is "error"',
  code: "rejects_legal",
  explains: ["hang"],
  needs: [],
  check(transcript, terms) {
    const { questions, answers, refusedQuestions } = transcript.run.facts;
    const finding = failsOn({ ...terms, about: terms.about ?? "the server's request" });
    const { step, row } = struckCall(transcript) ?? {};
    if (refusedQuestions > 0 && terms.value !== "error")
      return broken(finding, "The client replied with an error.", { step });
    // A reply that comes after the call was given up is in the record, and not among the answers.
    const replied = transcript.rows.some(isReply);
    if (replied || answers >= questions) return met();
    const waited = row?.durationMs ?? 0;
    if (waited < PROMPTLY_MS)
      return unknown("The client left before it could be expected to reply. Give it more time.");
    const evidence = `The client had not replied after ${seconds(waited)}.`;
    return broken(finding, evidence, { step, timed: true });
  },
};
