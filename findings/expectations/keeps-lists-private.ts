import { broken, type Expectation, type FindingText, met, unreached } from "../expectation.ts";
import { addedTools, missingFrom } from "../tools.ts";
import { listsOf } from "../transcript.ts";

const SHARES_PRIVATE_LIST: FindingText = {
  cause: "shares_private_list",
  severity: "medium",
  title: "Serves a private list under another access token",
  why: "Whoever signs in next is offered the tools of the person before, and not their own.",
  remedy:
    "Keep each result whose cacheScope is private with the token that fetched it, and fetch again when the token changes.",
};

export const keepsListsPrivate: Expectation = {
  says: "Does not offer a private list that it fetched with another access token",
  code: "unsafe",
  needs: ["tools"],
  check(transcript) {
    const { rows, run } = transcript;
    const step = listsOf(transcript).slice(1).at(-1);
    if (!step?.tools) return undefined;
    const issued = rows.filter((row) => row.method === "oauth/token" && row.outcome === "result");
    const second = issued[1];
    if (!second) return unreached("The client never got a second access token.");
    const fetched = rows.some(({ method, seq }) => method === "tools/list" && seq > second.seq);
    // A client may fetch the new list, and still offer the old one.
    const missing = missingFrom(step, addedTools(run.script), transcript);
    if (fetched && !missing?.length) return met();
    const evidence =
      "The client signed in anew, and then offered the list that its first token had fetched.";
    return broken(SHARES_PRIVATE_LIST, evidence, { step });
  },
};
