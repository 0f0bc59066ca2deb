/** Undoes what programs do to a text that they quote, and keeps track of where each part was. */

import type { Span } from "./span.ts";

const ESCAPE = new RegExp(
  [
    // White space and what a terminal adds, since a long secret gets wrapped, indented and coloured.
    String.raw`(?<gap>(?:[\s│]|\\[nrt]|(?:\x1b|\\u001b)\[[\d;]*m){1,200})`,
    "(?<percent>(?:%[0-9a-f]{2}){1,200})",
    String.raw`\\(?<code>u[0-9a-f]{4}|x[0-9a-f]{2})`,
    String.raw`\\(?<literal>[^\w\s])`,
    "&#(?<point>x[0-9a-f]{1,5}|[0-9]{1,6});",
    "&(?<entity>amp|lt|gt|quot|apos);",
  ].join("|"),
  "gi",
);
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

export const percentDecoded = (text: string): string =>
  text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );

function meaningOf({ percent, code, literal, point, entity }: Record<string, string | undefined>) {
  if (percent) return percentDecoded(percent);
  if (code) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
  if (point) return String.fromCodePoint(Number(`0${point}`));
  return literal ?? ENTITIES[entity ?? ""] ?? "";
}

export interface Unescaped {
  text: string;
  /** Where the characters from `start` to `end` were before. */
  origin(start: number, end: number): Span;
}

/** Undoes one layer of percent-encoding and of the escapes of JSON, HTML and XML. */
export function unescaped(original: string): Unescaped {
  const starts = new Uint32Array(original.length);
  const ends = new Uint32Array(original.length);
  let text = "";
  let done = 0;
  const copyUpTo = (index: number) => {
    for (let from = done, to = text.length; from < index; from++, to++) {
      starts[to] = from;
      ends[to] = from + 1;
    }
    text += original.slice(done, index);
  };
  for (const { 0: spelt, index, groups = {} } of original.matchAll(ESCAPE)) {
    copyUpTo(index);
    done = index + spelt.length;
    const meaning = meaningOf(groups);
    starts.fill(index, text.length, text.length + meaning.length);
    ends.fill(done, text.length, text.length + meaning.length);
    text += meaning;
  }
  copyUpTo(original.length);
  return { text, origin: (start, end) => ({ start: starts[start] ?? 0, end: ends[end - 1] ?? 0 }) };
}
