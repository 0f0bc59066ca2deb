/** Whether a client lets go of a list of tools that no longer holds. */

import { MODERN } from "../../core/clauses.ts";
import { type Check, type Driver, needsDriver, TOO_SLOW } from "../check.ts";
import { stepFailure } from "../failure.ts";
import { endOf, isCall, isListen, type Row, startOf } from "../rows.ts";
import { underLoad } from "../waiting.ts";
import { seconds } from "../words.ts";
import { offered } from "./lost-tools.ts";

const isListing = ({ method }: Row) => method === "tools/list";
const listSteps = ({ steps }: Driver) => steps.filter(({ planned }) => planned.do === "list");

const WHY_STALE = "New tools stay hidden, and removed ones are still called, until a restart.";

export const listsAgain: Check = ({ driver, rows, revision, connections }) => {
  if (!driver) return needsDriver("which tools the client offers");
  const [before, after] = offered(driver);
  const change = rows.findIndex(isCall);
  if (before === undefined || after === undefined || after > before) return undefined;
  if (rows.slice(change).some(isListing)) return undefined;
  const told = [...rows.slice(0, change).filter(isListen), ...connections]
    .filter(({ outcome }) => outcome === "accepted")
    .some(({ params }) => revision !== MODERN || Object(params?.notifications).toolsListChanged);
  if (!told) {
    return {
      doubt:
        "The client keeps its first list, and was not listening for changes. If it has a setting for that, turn it on.",
    };
  }
  if (underLoad(driver)) return TOO_SLOW;
  return {
    cause: "stale_list",
    severity: "medium",
    title: "Keeps an old list of tools after list_changed",
    evidence: `The client was listening when a tool was added. It never listed again, and still offered ${after}.`,
    why: WHY_STALE,
    remedy: "Drop the cached list on notifications/tools/list_changed.",
  };
};

/** A list's lifetime counts from when it arrives, which on a busy machine may be this much later. */
const ARRIVAL_MS = 1000;

export const heedsLifetime: Check = ({ driver, rows, run }) => {
  if (!driver) return needsDriver("which tools the client offers");
  const [before, after] = offered(driver);
  const [last, fetched] = [listSteps(driver).at(-1), rows.findLast(isListing)];
  if (!last || !fetched || before === undefined || after === undefined || after > before)
    return undefined;
  const ttlMs = run.script.server?.cache?.ttlMs ?? 0;
  const ageMs = last.start - endOf(fetched);
  if (ageMs < ttlMs + ARRIVAL_MS) return undefined;
  if (underLoad(driver)) return TOO_SLOW;
  return {
    cause: "expired_list",
    severity: "medium",
    title: "Keeps a list of tools past its ttlMs",
    evidence: `The list was good for ${seconds(ttlMs)}, and the client offered it after ${seconds(ageMs)} with no new request.`,
    why: `A server with no list_changed has no other way to say it. ${WHY_STALE}`,
    remedy: "Note when a list arrived, and fetch it again when it is next needed after its ttlMs.",
  };
};

export const listsAfterFailure: Check = ({ driver, rows }) => {
  if (rows.some((row) => isCall(row) && row.outcome === "result")) return undefined;
  if (!driver) return needsDriver("what a second listing would have given");
  const [first, second] = listSteps(driver);
  // A client that lists as it connects has failed to connect, which its application is told.
  if (!first || !second) return undefined;
  if (second.rows.some(isListing) || rows.some((row) => isListing(row) && startOf(row) > first.end))
    return undefined;
  const failure = stepFailure(driver, second);
  if (failure && "doubt" in failure) return failure;
  if (!failure && offered(driver).at(-1) !== 0) return undefined;
  return {
    cause: "keeps_failed_list",
    severity: "medium",
    title: "Stays without tools after one listing has failed",
    evidence: `The first tools/list got 503, and the client never sent another. ${failure?.failed ?? "It offered no tool."}`,
    why: "A server that is still starting when the application does stays unusable until a restart.",
    remedy: "Keep neither the error nor an empty list in the place of a listing that failed.",
  };
};
