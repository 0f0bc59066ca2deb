import { broken, type Expectation, type FindingText, unknown } from "../expectation.ts";
import { mustAllSucceed } from "../failure.ts";
import { missingFrom, soundTools, UNRECOGNISED } from "../tools.ts";
import { listsOf } from "../transcript.ts";

export const keepsTools: Expectation = {
  says: "Keeps the valid tools usable",
  code: "lost_tools",
  explains: ["hang", "rejects_legal"],
  needs: ["outcomes"],
  check(transcript, { about = "a fault elsewhere", cause, legality }) {
    const finding: FindingText = {
      cause: cause ?? "loses_tools_to_a_fault_elsewhere",
      title: `Loses the valid tools because of ${about}`,
      why: "One flaw, in a part that the call does not need, makes the whole server unusable.",
      remedy: "Leave out the part that is at fault, log why, and go on with the rest.",
      // A client may refuse what breaks the specification.
      ...(legality === "violation" ? { severity: "low", tolerance: true } : { severity: "medium" }),
    };
    const step = listsOf(transcript).find(({ tools }) => tools);
    const missing = step ? missingFrom(step, soundTools(transcript.run.script), transcript) : [];
    if (missing?.length) {
      const evidence = `The client's list lacks ${missing.slice(0, 5).join(", ")}.`;
      return broken(finding, evidence, { step, timed: step?.racy });
    }
    return [mustAllSucceed(transcript, finding), missing ? undefined : unknown(UNRECOGNISED)];
  },
};
