import { broken, type Expectation, type FindingText } from "../expectation.ts";
import { callsOf } from "../transcript.ts";
import { DROPS_IS_ERROR, reportsFailure } from "./reports-failure.ts";

const UNMARKED_ERROR: FindingText = {
  ...DROPS_IS_ERROR,
  remedy: 'Where the API has no flag, put words such as "The tool failed:" before the text.',
};

export const flagsError: Expectation = {
  says: "Marks a tool's error as one, in words if a model's API has no flag",
  code: "false_success",
  ofFailure: true,
  needs: ["outcomes"],
  check(transcript, terms) {
    const step = callsOf(transcript).find(({ unflagged }) => unflagged);
    if (!step) return reportsFailure.check(transcript, terms);
    const evidence =
      "The result had isError: true, and the client passed it on with neither an error flag nor a note.";
    return broken(UNMARKED_ERROR, evidence, { step });
  },
};
