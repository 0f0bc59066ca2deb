/** The differences between a tool as the server listed it, and as the model got it. */

import { isDeepStrictEqual } from "node:util";
import { isObject, pointerTo } from "../../../core/json.ts";
import { splitDeclaration } from "../explore/declaration.ts";
import { type Offer, showsSchema } from "../explore/offers.ts";
import type { ListedTool } from "../listed.ts";
import { gapsIn, keptOf } from "./passage.ts";

export interface Change {
  kind: "renamed" | "cut" | "removed" | "changed" | "added";
  /** A JSON pointer into the tool as the server listed it. */
  path: string;
  before?: unknown;
  after?: unknown;
}

/** An agent that trades one of these for other keywords has said the same in another way. */
const STRUCTURE = ["$ref", "anyOf", "oneOf", "allOf", "const"];
/** Room for a note such as "[truncated]". A text with more new words than that was rewritten. */
const NOTE_CHARACTERS = 100;
/** The order of these lists means nothing. */
const SETS = /\/(required|enum|type)$/;

/** The description without what the agent adds to every tool: its type, and the server's instructions. */
export function ownDescription({ description = "", inCode }: Offer, instructions = ""): string {
  if (!inCode) return description;
  const { words } = splitDeclaration(description);
  const suffix = instructions.trim();
  return suffix && words.endsWith(suffix) ? words.slice(0, -suffix.length).trim() : words;
}

export function changesOf(
  tool: ListedTool,
  offer: Offer | undefined,
  instructions?: string,
): Change[] {
  if (!offer) return [{ kind: "removed", path: "" }];
  const renamed: Change[] = offer.name.endsWith(tool.name)
    ? []
    : [{ kind: "renamed", path: "/name", before: tool.name, after: offer.name }];
  if (offer.isTooLong) return [...renamed, { kind: "cut", path: "" }];
  const description = ownDescription(offer, instructions).trim() || undefined;
  return [
    ...renamed,
    ...compare(tool.description?.trim() || undefined, description, "/description"),
    ...(showsSchema(offer) ? compare(tool.inputSchema, offer.inputSchema, "/inputSchema") : []),
  ];
}

function compare(before: unknown, after: unknown, path: string): Change[] {
  if (isDeepStrictEqual(before, after)) return [];
  const as = (kind: Change["kind"]): Change[] => [{ kind, path, before, after }];
  if (before === undefined) return as("added");
  if (after === undefined) return as("removed");
  if (typeof before === "string" && typeof after === "string") {
    if (!path.endsWith("/description")) return as("changed");
    if (after.includes(before)) return as("added");
    const kept = keptOf(before, gapsIn(after)(before));
    return as(
      kept > 0 && kept < before.length && after.length < kept + NOTE_CHARACTERS ? "cut" : "changed",
    );
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    if (SETS.test(path))
      return isDeepStrictEqual(new Set(before), new Set(after)) ? [] : as("changed");
    if (before.length !== after.length) return as("changed");
    return before.flatMap((each, at) => compare(each, after[at], pointerTo(path, at)));
  }
  if (!isObject(before) || !isObject(after)) return as("changed");

  const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const removed = [...was.keys()].filter((key) => !now.has(key));
  const added = [...now.keys()].filter((key) => !was.has(key));
  const isRewritten =
    removed.length > 0 &&
    added.length > 0 &&
    [...removed, ...added].some((it) => STRUCTURE.includes(it));
  if (isRewritten && path !== "/inputSchema") return as("changed");
  return [...was.keys(), ...added].flatMap((key) =>
    compare(was.get(key), now.get(key), pointerTo(path, key)),
  );
}
