/** Reads what a client passed on, with no knowledge of its format. */

import type { StepReport } from "../driver/plan.ts";
import type { Run } from "../worker/types.ts";

/** All that the application was given, results and errors. */
export const textOf = (reports: StepReport[]): string =>
  JSON.stringify(reports.map(({ result, error }) => [result, error]));

/** The names and the labels that a result has for the protocol's sake. */
const PROTOCOL_KEYS = new Set(
  "content text data blob uri name resource structuredContent isError".split(" "),
);
const LABELS = new Set(["type", "mimeType", "resultType", "effect", "_meta"]);
const REPORT_FIELDS = "scenarioId invocation message marker";

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return Object.entries(value).flatMap(([key, each]) =>
    LABELS.has(key) ? [] : [...(PROTOCOL_KEYS.has(key) ? [] : [key]), ...stringsIn(each)],
  );
}

/** Markers, ids, data and padding are no words. An ellipsis is one. */
const NOISE = /\d|^[a-f]$|^[a-f]{4,}$|^x+$|^.{40}/;

export function wordsIn(value: unknown): string[] {
  // One bounded piece at a time: a pattern that takes megabytes in one match overflows the stack.
  const pieces = stringsIn(value).flatMap(
    (text) => text.match(/[\p{L}\p{N}]{1,64}|\.{3}|…/gu) ?? [],
  );
  return [...new Set(pieces)].filter((piece) => !NOISE.test(piece));
}

/**
 * The words in `passedOn` that the server did not send, and that the client does not add to every
 * result, as `usual` shows. Whatever they say, they may declare a loss.
 */
export function ownWords(passedOn: unknown, run: Run, usual: unknown): string[] {
  const { server, rules = [] } = run.script;
  const results = server?.tools?.map(({ result }) => result);
  const sent = [REPORT_FIELDS, run.scenario, server?.fields, results, rules.map((rule) => rule.do)];
  const known = wordsIn([sent, usual]);
  // A text that is cut short may end in the middle of a word.
  const words = wordsIn(passedOn);
  return words.filter((word, index) =>
    index === words.length - 1 ? !known.some((it) => it.startsWith(word)) : !known.includes(word),
  );
}

/** Undoes the escapes of JSON and of Python's repr, however often they were applied. */
export const unescaped = (text: string): string =>
  text.replace(
    /\\+(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(000[01][\da-fA-F]{4}))/g,
    (_, u, x, wide) => String.fromCodePoint(Number.parseInt(u ?? x ?? wide, 16)),
  );

/** A client's own text, short enough for a sentence of evidence. */
export function quoted(text: string): string {
  const line = text.slice(0, 1000).replace(/\s+/g, " ").trim();
  return `“${line.length > 160 ? `${line.slice(0, 159).toWellFormed()}…` : line}”`;
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
