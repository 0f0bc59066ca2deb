/** How much of a server's text is in what the model got, however the agent has wrapped or escaped it. */

import { unescaped } from "../../../findings/words.ts";

/** A shorter piece could be there by chance. */
export const LEAST_CHARACTERS = 24;
const ESCAPES = /\\+[nrtbf]|&(?:amp|lt|gt|quot|apos|#\w+);/g;
const WORD = /[\p{L}\p{N}]{1,64}/gu;

/** The characters of a text that are missing run from `from` to `to`. */
export interface Gap {
  from: number;
  to: number;
}

const blanked = (text: string) => text.replace(ESCAPES, (all) => " ".repeat(all.length));

/** Without punctuation, white space and escapes, which agents change freely. */
export const wordsOf = (text: string): string[] => blanked(unescaped(text)).match(WORD) ?? [];

/** Gives a function that says what `got` lacks of a text. It gives undefined if nothing is missing. */
export function gapsIn(got: string): (sent: string) => Gap | undefined {
  const words = wordsOf(got).join(" ");
  return (sent) => {
    if (got.includes(sent) || words.includes(wordsOf(sent).join(" "))) return undefined;
    const places = [...blanked(sent).matchAll(WORD)];
    const has = (some: RegExpExecArray[]) => words.includes(some.map(([word]) => word).join(" "));
    const first = longest(places.length, (count) => has(places.slice(0, count)));
    const last = longest(places.length - first, (count) => has(places.slice(-count)));
    if (first + last === places.length) return undefined;

    const exact = longest(sent.length, (count) => got.includes(sent.slice(0, count)));
    const lastKept = places[first - 1];
    const head = Math.max(exact, lastKept ? lastKept.index + lastKept[0].length : 0);
    const tail = last > 0 ? sent.length - (places.at(-last)?.index ?? 0) : 0;
    // An end that repeats the kept start, as in a table, is no sign that the end was kept.
    const isEcho = sent.slice(0, head).includes(sent.slice(sent.length - tail));
    const isStart = head >= Math.min(LEAST_CHARACTERS, got.length / 2);
    return {
      from: isStart ? head : 0,
      to: sent.length - (tail >= LEAST_CHARACTERS && !isEcho ? tail : 0),
    };
  };
}

/** The greatest count up to `limit` that holds. All the counts below it hold too. */
function longest(limit: number, holds: (count: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

export const keptOf = (sent: string, gap: Gap | undefined): number =>
  sent.length - (gap ? gap.to - gap.from : 0);

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
