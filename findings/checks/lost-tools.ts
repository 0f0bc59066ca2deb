import { type Check, type Defect, type Driver, type Seen, slug } from "../check.ts";
import { firstFailure } from "../failure.ts";
import { isCall } from "../rows.ts";

/**
 * How many tools each list that succeeded offered. An application may rename tools, so they are
 * counted and never looked for by name.
 */
export const offered = (driver: Driver | undefined): number[] =>
  (driver?.steps ?? [])
    .filter(({ planned }) => planned.do === "list")
    .flatMap(({ reports }) => reports.flatMap(({ names }) => (names ? [names.length] : [])));

const soundTools = ({ run }: Seen) => run.script.server?.tools?.length ?? 1;

export const followsPages: Check = (seen, { about }) => {
  const { pagesOffered, pagesFetched } = seen.run.facts;
  const total = Math.max(seen.run.script.server?.paging?.totalItems ?? 0, soundTools(seen));
  const [count] = offered(seen.driver);
  // A list that ends in an error hides nothing.
  const wentOn = seen.driver ? count !== undefined : seen.rows.some(isCall);
  if (!wentOn || (count ?? 0) >= total) return undefined;
  if (seen.rows.findLast(({ method }) => method === "tools/list")?.outcome === "rpc_error") {
    return {
      doubt:
        "A page gave an error, and the client went on with part of the list. See whether it tells anyone.",
    };
  }
  if (pagesFetched >= pagesOffered)
    return count === undefined ? undefined : droppedPages(count, total);
  const odd = pagesFetched > 0 && about;
  const told =
    count === undefined ? "and went on to call a tool" : `and offered ${count} of ${total} tools`;
  return {
    cause: odd ? `stops_at_${slug(about)}` : "stops_paging",
    severity: "high",
    title: odd ? `Takes ${about} for the end of a list` : "Does not read a list to its last page",
    evidence: `The client stopped after page ${pagesFetched + 1}, which had a nextCursor, ${told}.`,
    why: "The tools on the later pages are missing, and nobody is told.",
    remedy: "Send each nextCursor back, an empty one too, until a page has none.",
    // Reading no page but the first breaks only the general rule, whatever this case is about.
    ...(!odd && { basis: "should" }),
  };
};

const droppedPages = (count: number, total: number): Defect => ({
  cause: "drops_pages",
  severity: "high",
  basis: "should",
  title: "Does not offer the tools of every page",
  evidence: `The client fetched every page, and offered ${count} of ${total} tools.`,
  why: "Tools are missing, and nobody is told.",
  remedy: "Add each page's tools to those of the pages before it.",
});

export const keepsTools: Check = (seen, { about = "a fault elsewhere" }) => {
  const [count] = offered(seen.driver);
  const failure =
    count !== undefined && count < soundTools(seen)
      ? { failed: `The client offered ${count} tools, where ${soundTools(seen)} were sound.` }
      : firstFailure(seen);
  if (!failure || "doubt" in failure) return failure;
  return {
    cause: `loses_tools_to_${slug(about)}`,
    severity: "medium",
    title: `Loses the sound tools because of ${about}`,
    evidence: failure.failed,
    why: "One flaw, in a part that the call does not need, makes the whole server unusable.",
    remedy: "Leave out the part that is at fault, log why, and go on with the rest.",
  };
};
