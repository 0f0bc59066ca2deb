import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { mustSucceed } from "../failure.ts";
import { given, isCall, isFaulted, type Row } from "../rows.ts";
import { missingFrom, soundTools, UNRECOGNISED } from "../tools.ts";
import { hasFailed, listsOf } from "../transcript.ts";

const KEEPS_FAILED_LIST: FindingText = {
  cause: "keeps_failed_list",
  severity: "medium",
  title: "Offers no tools from then on, after one tools/list has failed",
  why: "A server that is still starting when the application does stays unusable until a restart.",
  remedy: "Do not cache a failed tools/list, either as an error or as an empty list.",
};

const HIDES_FAILED_LIST: FindingText = {
  code: "false_success",
  cause: "hides_failed_list",
  severity: "medium",
  title: "Returns an empty list when tools/list fails",
  why: "The server seems to have no tools, and nobody is told that anything went wrong.",
  remedy: "Let the error through, or try again.",
};

const isListing = ({ method }: Row) => method === "tools/list";

export const listsAfterFailure: Expectation = {
  says: "Offers the tools once a listing works again",
  code: "lost_tools",
  needs: ["tools"],
  check(transcript) {
    const lists = listsOf(transcript);
    const step = lists.at(-1);
    // A client that lists as it connects has failed to connect, which its application is told.
    if (!step) return transcript.steps.some(hasFailed) ? met() : undefined;
    const own = soundTools(transcript.run.script);
    const missing = step.tools ? missingFrom(step, own, transcript) : own;
    if (!missing) return unknown(UNRECOGNISED);
    const [failed] = transcript.rows.filter(isListing).filter(isFaulted);
    const fault = failed?.faults.includes("wait")
      ? "was slow"
      : `got ${failed ? given(failed) : "an error"}`;
    const lead = `The first tools/list ${fault}. `;
    if (missing.length < own.length) {
      const silent = lists.find(({ tools }) => tools?.length === 0);
      const evidence = `${lead}The client reported a success, with no tools.`;
      return silent ? broken(HIDES_FAILED_LIST, evidence, { step: silent }) : met();
    }
    if (lists.length === 1) {
      return unknown(
        "The client offered no tool, and could not be asked again. See whether it tells the person, or lists again later.",
      );
    }
    return step.tools
      ? broken(KEEPS_FAILED_LIST, `${lead}Asked again, the client offered no tool.`, { step })
      : mustSucceed(transcript, step, KEEPS_FAILED_LIST, `${lead}The client was asked again. `);
  },
  byRecord: ({ rows }) =>
    rows.some((row) => (isCall(row) || isListing(row)) && row.outcome === "result")
      ? met()
      : undefined,
};
