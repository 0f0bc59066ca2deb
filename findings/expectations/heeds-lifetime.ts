import { LIST_AGAIN } from "../../core/plan.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { endOf } from "../rows.ts";
import { addedTools, missingFrom, UNRECOGNISED } from "../tools.ts";
import { listsOf } from "../transcript.ts";
import { seconds } from "../words.ts";

const EXPIRED_LIST: FindingText = {
  cause: "expired_list",
  severity: "medium",
  title: "Keeps a list of tools past its ttlMs",
  why: "A server that sends no list_changed has no other way to announce a change. New tools stay hidden, and removed ones are still called, until a restart.",
  remedy: "Note when a list arrived, and fetch it again when it is next needed after its ttlMs.",
};

/** A list's lifetime counts from when it arrives, which on a busy machine may be this much later. */
const ARRIVAL_MS = 1000;

export const heedsLifetime: Expectation = {
  says: "Does not offer a list whose ttlMs has passed",
  code: "lost_tools",
  steps: LIST_AGAIN,
  needs: ["tools"],
  check(transcript) {
    const { rows, run } = transcript;
    const step = listsOf(transcript).slice(1).at(-1);
    const fetched = rows.findLast(({ method }) => method === "tools/list");
    if (!step?.tools || !fetched) return undefined;
    const missing = missingFrom(step, addedTools(run.script), transcript);
    if (!missing) return unknown(UNRECOGNISED);
    if (missing.length === 0) return met();
    const ttlMs = run.script.server?.cache?.ttlMs ?? 0;
    const ageMs = step.start - endOf(fetched);
    if (ageMs < ttlMs + ARRIVAL_MS)
      return unknown("The client fetched the list again, and does not offer its new tool.");
    const evidence = `The list was good for ${seconds(ttlMs)}, and the client offered it after ${seconds(ageMs)} with no new request.`;
    return broken(EXPIRED_LIST, evidence, { timed: true });
  },
};
