import { groupBy } from "../../core/group.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { hasFailed, listsOf } from "../transcript.ts";

const OFFERS_TOOL_TWICE: FindingText = {
  cause: "offers_tool_twice",
  severity: "low",
  title: "Offers a tool twice",
  why: "A list that changes between its pages can repeat a tool, and a model's API may refuse a request in which two tools have one name.",
  remedy: "Keep the first tool of each name when joining the pages.",
};

export const offersOnce: Expectation = {
  says: "Offers no two tools under one name",
  code: "lost_tools",
  needs: ["tools", "paging"],
  check(transcript) {
    const [step] = listsOf(transcript);
    if (!step?.tools) return transcript.steps.some(hasFailed) ? met() : undefined;
    const sure = step.tools.filter(({ unsure }) => !unsure);
    const twice = [...groupBy(sure, ({ name }) => name)].filter(([, all]) => all.length > 1);
    if (twice.length === 0) return met();
    const names = twice.slice(0, 5).map(([name]) => name);
    return broken(OFFERS_TOOL_TWICE, `The client's list repeats ${names.join(", ")}.`, { step });
  },
};
