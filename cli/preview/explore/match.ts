/**
 * Tells which of an agent's tools is which of the server's. Agents put a prefix on a name, replace its
 * punctuation, shorten it and add hashes, so the description has a say too.
 */

import { squashed } from "../../agents/model/finder.ts";
import type { ListedTool } from "../listed.ts";
import type { Offer } from "./offers.ts";

/** A name that is shortened keeps at least this much of one end. */
const KEPT_CHARACTERS = 12;
/** Descriptions that start alike for this long are taken to be the same. */
const SAME_START = 60;

/** From 0, if they are unrelated, to 4, if the agent has only put a prefix before it. */
function likenessOfNames(offered: Named, listed: Named): number {
  if (offered.name.endsWith(listed.name)) return 4;
  if (!listed.letters) return 0;
  if (offered.letters.endsWith(listed.letters)) return 3;
  if (offered.letters.includes(listed.letters)) return 2;
  return Number(listed.ends.some((end) => offered.letters.includes(end)));
}

type Named = ReturnType<typeof named>;

function named({ name, description = "" }: Offer | ListedTool) {
  const letters = squashed(name);
  const ends = [letters.slice(0, KEPT_CHARACTERS), letters.slice(-KEPT_CHARACTERS)];
  const text = description.replace(/\s+/g, " ").trim();
  return { name, letters, ends, text, words: new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu)) };
}

/** From 0 to 3: 2 or more if one has the start of the other, and else the share of words in common. */
function likenessOfDescriptions(offered: Named, listed: Named): number {
  if (!offered.text || !listed.text) return 0;
  if (offered.text.includes(listed.text)) return 3;
  if (offered.text.includes(listed.text.slice(0, SAME_START))) return 2;
  const shared = [...offered.words].filter((word) => listed.words.has(word));
  return shared.length / Math.max(1, Math.min(offered.words.size, listed.words.size));
}

const argumentsOf = ({ inputSchema }: Offer | ListedTool) =>
  Object.keys(Object(inputSchema).properties ?? {}).sort();

/**
 * `server` is what the agent's settings call the server. A tool without that in its name could be the
 * agent's own, such as its `write_file`, so more than the name has to agree.
 */
export function matchOffers(
  tools: ListedTool[],
  offers: Offer[],
  server: string,
): Map<ListedTool, Offer> {
  const listed = tools.map((tool) => ({ tool, ...named(tool) }));
  const pairs = offers.flatMap((offer) => {
    const offered = named(offer);
    const hasPrefix = server !== "" && offered.letters.includes(squashed(server));
    return listed.flatMap((each) => {
      const name = likenessOfNames(offered, each);
      if (name === 0 && !(each.text && offered.text.startsWith(each.text.slice(0, SAME_START))))
        return [];
      const text = likenessOfDescriptions(offered, each);
      const lacksText = !offered.text || !each.text;
      const isAlike =
        name === 0
          ? offered.text === each.text
          : text >= 0.7 ||
            (lacksText && name >= 3 && `${argumentsOf(offer)}` === `${argumentsOf(each.tool)}`);
      // Of names that fit equally well the longest wins, so that `file` does not take `read_file`.
      const rank = [Number(hasPrefix), Math.sign(name), Math.floor(text), name, each.name.length];
      return hasPrefix || isAlike ? { tool: each.tool, offer, rank } : [];
    });
  });
  pairs.sort((a, b) => b.rank.map((each, at) => each - (a.rank[at] ?? 0)).find(Boolean) ?? 0);

  const matches = new Map<ListedTool, Offer>();
  const taken = new Set<Offer>();
  for (const { tool, offer } of pairs) {
    if (matches.has(tool) || taken.has(offer)) continue;
    matches.set(tool, offer);
    taken.add(offer);
  }
  return matches;
}
