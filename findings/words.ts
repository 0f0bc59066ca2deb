/** Reads what a client passed on, with no knowledge of its format. */

import type { Run } from "./run.ts";

/** The names that a result has for the protocol's sake, and those that clients use in their place. */
const PROTOCOL_KEYS =
  "content contents messages role text data blob uri name resource structuredContent isError _meta url base64".split(
    " ",
  );
/** Their values are no words either. */
const LABELS = [
  "type",
  "mimeType",
  "mediaType",
  "resultType",
  "ttlMs",
  "cacheScope",
  "effect",
  "io.modelcontextprotocol/serverInfo",
];
const REPORT_FIELDS = "scenarioId invocation message marker";

const unspelt = (key: string) => key.replaceAll("_", "").toLowerCase();
const inAnySpelling = (keys: string[]) => {
  const known = new Set(keys.map(unspelt));
  return (key: string) => known.has(unspelt(key));
};
const [isProtocolKey, isLabel] = [inAnySpelling(PROTOCOL_KEYS), inAnySpelling(LABELS)];

function stringsIn(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  if (typeof value !== "object") return [String(value)];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return Object.entries(value).flatMap(([key, each]) =>
    isLabel(key) ? [] : [...(isProtocolKey(key) ? [] : [key]), ...stringsIn(each)],
  );
}

// One bounded piece at a time: a pattern that takes megabytes in one match overflows the stack.
const piecesIn = (value: unknown): string[] =>
  stringsIn(value).flatMap((text) => text.match(/[\p{L}\p{N}]{1,64}|\.{3}|…/gu) ?? []);

const FIGURE = /^(\d+|true|false)$/i;
/** Markers, ids, data and padding are no words. An ellipsis is one. */
const NOISE = /\d|^[a-f]$|^[a-f]{4,}$|^x+$|^.{40}/;

export const wordsIn = (value: unknown): string[] =>
  [...new Set(piecesIn(value))].filter((piece) => !NOISE.test(piece) && !FIGURE.test(piece));

/** Each count or flag that stands next to one of `words`, together with that word. */
function figuresBeside(words: string[], value: unknown): string[] {
  return piecesIn(value).flatMap((piece, index, pieces) => {
    const next = pieces[index + 1] ?? "";
    const beside =
      (FIGURE.test(next) && words.includes(piece)) || (FIGURE.test(piece) && words.includes(next));
    return beside ? [`${piece} ${next}`] : [];
  });
}

/**
 * The words in `passedOn` that the server did not send, and that the client does not add to every
 * result, as `usual` shows. So are its usual words with another count or flag than usual. Whatever
 * they say, they may declare a loss.
 */
export function ownWords(passedOn: unknown, run: Run, usual: unknown): string[] {
  const { server, rules = [] } = run.script;
  const results = server?.tools?.map(({ result }) => result);
  const sent = wordsIn([
    REPORT_FIELDS,
    // A result that is passed on as its JSON has these in its text.
    [...PROTOCOL_KEYS, ...LABELS],
    run.scenario,
    server?.fields,
    results,
    [server?.extraResources, server?.extraPrompts, server?.instructions],
    rules.map((rule) => rule.do),
  ]);
  const habits = wordsIn(usual).filter((word) => !sent.includes(word));
  const known = [...sent, ...habits];
  // A text that is cut short may end in the middle of a word.
  const added = wordsIn(passedOn).filter((word, index, words) =>
    index === words.length - 1 ? !known.some((it) => it.startsWith(word)) : !known.includes(word),
  );
  const usualFigures = figuresBeside(habits, usual);
  return [...added, ...figuresBeside(habits, passedOn).filter((it) => !usualFigures.includes(it))];
}

/** A URL's port, path or key can look like a status, or have any word in it. */
export const withoutUrls = (text: string): string =>
  text.replace(/\b(?:https?:\/\/[^\s"'\\]+|(?:\d{1,3}(?:\.\d{1,3}){3}|localhost):\d+)/g, " ");

/** Whether `text` has this number by itself, and not as part of a longer one or of a URL. */
export const hasToken = (text: string, number: number): boolean =>
  new RegExp(`(?<![\\d.])${Math.abs(number)}(?!\\.?\\d)`).test(withoutUrls(text));

/** Undoes the escapes of JSON and of Python's repr, however often they were applied. */
export const unescaped = (text: string): string =>
  text.replace(
    /\\+(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(000[01][\da-fA-F]{4}))/g,
    (_, u, x, wide) => String.fromCodePoint(Number.parseInt(u ?? x ?? wide, 16)),
  );

/** A client's own text, short enough for a sentence. Many languages put an error's cause last. */
export function quoted(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  // Half a word may be half a secret, which could no longer be recognised and masked.
  const start = line.slice(0, 90).replace(/[^ "]*$/, "");
  const end = line.slice(-110).replace(/^[^ "]*/, "");
  return `“${line.length > 200 ? `${start.trim()} … ${end.trim()}`.trim() : line}”`;
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

/** No timeout that is worth having is shorter. A quicker error only quotes a server's "timeout". */
const SHORTEST_TIMEOUT_MS = 1000;

/** Libraries share no error types, so a timeout of unknown length is told by its wording. */
export const namesTimeout = (error: string | undefined, durationMs: number): boolean =>
  durationMs >= SHORTEST_TIMEOUT_MS && /timed?.?out|deadline/i.test(error?.split("\n")[0] ?? "");
