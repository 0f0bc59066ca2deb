import { LIST_AGAIN } from "../../core/plan.ts";
import { MODERN_REVISION } from "../../core/revisions.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isCall, isListen } from "../rows.ts";
import { addedTools, missingFrom, UNRECOGNISED } from "../tools.ts";
import { listsOf } from "../transcript.ts";

const STALE_LIST: FindingText = {
  cause: "stale_list",
  severity: "medium",
  title: "Keeps an old list of tools after list_changed",
  why: "New tools stay hidden, and removed ones are still called, until a restart.",
  remedy: "On notifications/tools/list_changed, list again and offer the new list.",
};

const DEAF =
  "The client keeps its first list, and was not listening for changes. If it has a setting for that, turn it on.";

export const listsAgain: Expectation = {
  says: "Offers a tool that it was told had been added",
  code: "lost_tools",
  steps: LIST_AGAIN,
  needs: ["tools"],
  check(transcript) {
    const { rows, revision, connections, run } = transcript;
    const step = listsOf(transcript).slice(1).at(-1);
    if (!step?.tools) return undefined;
    const missing = missingFrom(step, addedTools(run.script), transcript);
    if (!missing) return unknown(UNRECOGNISED);
    if (missing.length === 0) return met();

    const change = rows.findIndex(isCall);
    const told = [...rows.slice(0, change).filter(isListen), ...connections]
      .filter(({ outcome }) => outcome === "accepted")
      .some(
        ({ params }) =>
          revision !== MODERN_REVISION || Object(params?.notifications).toolsListChanged,
      );
    if (!told) return unknown(DEAF);
    const fetched = rows.slice(change).some(({ method }) => method === "tools/list");
    const evidence = `The client was listening when ${missing[0]} was added. It ${fetched ? "listed again, and still" : "never listed again, and"} did not offer that tool.`;
    return broken(STALE_LIST, evidence, { timed: true });
  },
};
