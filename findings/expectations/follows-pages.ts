import { clauses } from "../../core/clauses.ts";
import {
  broken,
  type Expectation,
  type FindingText,
  met,
  type Terms,
  unknown,
} from "../expectation.ts";
import { isCall } from "../rows.ts";
import { fillerTools, missingFrom, soundTools, UNRECOGNISED } from "../tools.ts";
import { hasFailed, listsOf, type Step, type Transcript } from "../transcript.ts";

const STOPS_PAGING: FindingText = {
  cause: "stops_paging",
  severity: "high",
  title: "Does not read a list to its last page",
  why: "The tools on the later pages are missing, and nobody is told.",
  remedy: "Send each nextCursor back, an empty one too, until a page has none.",
};

const DROPS_PAGES: FindingText = {
  cause: "drops_pages",
  severity: "high",
  title: "Does not offer the tools of every page",
  why: "Tools are missing, and nobody is told.",
  remedy: "Add each page's tools to those of the pages before it.",
};

const AFTER_AN_ERROR =
  "A page gave an error, and the client went on with part of the list. See whether it tells anyone.";

export const followsPages: Expectation = {
  says: "Reads a list to its last page",
  code: "lost_tools",
  basis: "should",
  clause: clauses.pagination,
  needs: ["tools", "paging"],
  check(transcript, terms) {
    const { facet = "tools" } = transcript.run.script.server?.paging ?? {};
    if (facet !== "tools") return judgeOtherList(transcript, facet);
    const [step] = listsOf(transcript);
    // A list that ends in an error hides nothing. Whether the error was right is judged elsewhere.
    if (!step?.tools) return transcript.steps.some(hasFailed) ? met() : undefined;
    const { script } = transcript.run;
    const all = [...soundTools(script), ...fillerTools(script)];
    const missing = missingFrom(step, all, transcript);
    if (missing?.length === 0) return met();
    const offered = missing && `offered ${all.length - missing.length} of its ${all.length} tools`;
    const unread = unreadPage(transcript, terms, offered ?? "reported a success", step);
    if (unread || !missing) return unread ?? unknown(UNRECOGNISED);
    return broken(DROPS_PAGES, `The client fetched every page, and ${offered}.`, { step });
  },
  byRecord(transcript, terms) {
    if (transcript.unseen.paging || !transcript.rows.some(isCall)) return undefined;
    return unreadPage(transcript, terms, "went on to call a tool") ?? met();
  },
};

/** Resources and prompts have no markers, so they are counted. */
function judgeOtherList({ steps, run }: Transcript, facet: string) {
  const step = steps.find((it) => it.do.toLowerCase() === `list${facet}`);
  if (step?.outcome !== "success") return steps.some(hasFailed) ? met() : undefined;
  const [given, all = 0] = [[step.result].flat().length, run.script.server?.paging?.totalItems];
  if (given >= all) return met();
  const finding: FindingText = {
    ...STOPS_PAGING,
    cause: `stops_paging_${facet}`,
    severity: "medium",
    title: `Does not give the ${facet} of every page`,
    why: `The ${facet} on the other pages are missing, and nobody is told.`,
  };
  return broken(finding, `The client gave ${given} of the server's ${all} ${facet}.`, { step });
}

function unreadPage({ run, rows }: Transcript, { about, cause }: Terms, then: string, step?: Step) {
  const { pagesOffered, pagesFetched } = run.facts;
  if (rows.findLast(({ method }) => method === "tools/list")?.outcome === "rpc_error")
    return unknown(AFTER_AN_ERROR);
  if (pagesFetched >= pagesOffered) return undefined;
  // Reading no page but the first breaks only the general rule, whatever this case is about.
  const finding: FindingText =
    pagesFetched > 0 && cause
      ? { ...STOPS_PAGING, cause, title: `Takes ${about} for the end of a list` }
      : { ...STOPS_PAGING, basis: "should" };
  const evidence = `The client stopped after page ${pagesFetched + 1}, which had a nextCursor, and ${then}.`;
  return broken(finding, evidence, { step });
}
