import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { missingFrom, UNRECOGNISED } from "../tools.ts";
import { listsOf } from "../transcript.ts";

const DROPS_VALID_TOOL: FindingText = {
  cause: "drops_valid_tool",
  severity: "medium",
  title: "Leaves out a valid tool",
  why: "The tool is missing, though nothing in its definition keeps a model from calling it.",
  remedy: "Require only a name and an inputSchema of a tool, and let unknown fields through.",
};

export const offersTools: Expectation = {
  says: "Offers each tool that `value` names",
  code: "lost_tools",
  value: "the names of the tools, with spaces between them",
  needs: ["tools"],
  check(transcript, { value = "" }) {
    const [step] = listsOf(transcript);
    // Whether it may lose them all is for keeps_tools to say.
    if (!step?.tools?.length) return undefined;
    const missing = missingFrom(step, value.split(" "), transcript);
    if (!missing) return unknown(UNRECOGNISED);
    // An agent that holds its tools back for a search shows only those that were searched for.
    if (missing.length === 0 || step.tools.some(({ unsure }) => unsure)) return met();
    const evidence = `The client's list lacks ${missing.join(", ")}.`;
    return broken(DROPS_VALID_TOOL, evidence, { step, timed: step.racy });
  },
};
