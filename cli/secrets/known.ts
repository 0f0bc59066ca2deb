import { unescaped } from "./escapes.ts";
import { SECRET_WORD } from "./labels.ts";
import { replaceSpans, type Span } from "./span.ts";
import { isCommon, mayBeKey } from "./values.ts";

/** A text is searched for pieces of this length, and each hit is then extended both ways. */
const PIECE = 4;
/** A part of a secret is masked from this length if it looks like a key, and else from the next. */
const SHORTEST_KEY_PART = 10;
const SHORTEST_PART = 16;
const SHORTEST_IN_BASE64 = 6;
const SHORTEST_WORD = 3;
/** As for a URL, in JSON, in JSON. */
const MAX_LAYERS = 4;

/** What a cut leaves: an ellipsis, perhaps after half of an escape. */
const CUT_AFTER = /^(%\w?|\\\w{0,4}|&#?\w{0,4})?(…|\.\.\.)/;
const CUT_BEFORE = /(…|\.\.\.)$/;
const AFTER_NAME = new RegExp(
  `(?:(?<![a-z.])${SECRET_WORD}|password)(?:\\W{0,3}(?: [a-z]+){0,2}:? ?[ =]\\\\?["']?|\\\\?["']:\\\\?["'])$`,
  "i",
);

export interface Origin {
  /** The user gave it as a credential for this command, so it is one even if it is a common word. */
  stated?: boolean;
}

interface Piece {
  spelling: string;
  offset: number;
}

/** Secret values, which it finds in a text however they were encoded, wrapped or cut. */
export class KnownSecrets {
  readonly #values = new Set<string>();
  /** Each with whether it was stated. */
  readonly #common = new Map<string, boolean>();
  readonly #pieces = new Map<number, Piece[]>();

  add(values: string[], { stated = false }: Origin = {}): void {
    for (const value of values.filter(Boolean)) {
      if (isCommon(value)) this.#common.set(value, stated || (this.#common.get(value) ?? false));
      if (this.#values.has(value)) continue;
      this.#values.add(value);
      const spellings = [
        ...(isCommon(value) ? [] : inPlainText(value)),
        ...(value.length < SHORTEST_IN_BASE64 ? [] : inBase64(value)),
      ];
      for (const spelling of spellings) this.#index(spelling);
    }
  }

  has(value: string): boolean {
    return this.#values.has(value);
  }

  hide(text: string): string {
    return replaceSpans(text, this.spansIn(text));
  }

  spansIn(text: string): Span[] {
    return [...this.#inLayers(text, MAX_LAYERS), ...this.#commonIn(text)];
  }

  #index(spelling: string) {
    const last = spelling.length - PIECE;
    for (let next = 0; last >= 0 && next < spelling.length; next += PIECE) {
      const offset = Math.min(next, last);
      const hash = hashAt(spelling, offset);
      const alike = this.#pieces.get(hash) ?? [];
      alike.push({ spelling, offset });
      this.#pieces.set(hash, alike);
    }
  }

  #inLayers(text: string, layers: number): Span[] {
    const spans = this.#asWritten(text);
    if (layers === 0 || this.#pieces.size === 0 || !/[\s%\\&│]/.test(text)) return spans;
    const inner = unescaped(text);
    if (inner.text === text) return spans;
    return spans.concat(
      this.#inLayers(inner.text, layers - 1).map(({ start, end }) => inner.origin(start, end)),
    );
  }

  #asWritten(text: string): Span[] {
    const spans: Span[] = [];
    for (let at = 0; at <= text.length - PIECE; at++) {
      const pieces = this.#pieces.get(hashAt(text, at));
      for (const piece of pieces ?? []) {
        const span = extended(text, at, piece);
        if (span) spans.push(span);
      }
    }
    return spans;
  }

  /**
   * A common value is masked right after a secret's name, as in `wrong password "test"`. If it was
   * stated, it is also masked as a word of a sentence. It is never masked as an id or in one.
   */
  #commonIn(text: string): Span[] {
    const spans: Span[] = [];
    for (const [value, stated] of this.#common) {
      const anywhere = stated && value.length >= SHORTEST_WORD && text.includes(" ");
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
        const end = start + value.length;
        const before = text.slice(Math.max(0, start - 60), start);
        if (/^(\w|[.:/-][\w/])/.test(text.slice(end, end + 2))) continue;
        if (AFTER_NAME.test(before) || (anywhere && !/[\w.:/<-]$/.test(before)))
          spans.push({ start, end });
      }
    }
    return spans;
  }
}

function hashAt(text: string, at: number): number {
  let hash = 0;
  for (let index = at; index < at + PIECE; index++) hash = (hash << 7) ^ text.charCodeAt(index);
  return hash;
}

/** The match around a piece, if it is the whole secret or a part that would give some of it away. */
function extended(text: string, at: number, { spelling, offset }: Piece): Span | undefined {
  const shift = at - offset;
  let [from, to] = [offset, offset];
  while (to < spelling.length && spelling[to] === text[to + shift]) to++;
  while (from > 0 && spelling[from - 1] === text[from - 1 + shift]) from--;
  const [start, end, length] = [from + shift, to + shift, to - from];
  const tells =
    length >= Math.min(spelling.length, SHORTEST_PART) ||
    (length >= SHORTEST_KEY_PART && mayBeKey(spelling.slice(from, to))) ||
    (from === 0 && CUT_AFTER.test(text.slice(end, end + 10))) ||
    (to === spelling.length && CUT_BEFORE.test(text.slice(Math.max(0, start - 3), start)));
  return tells && length >= PIECE ? { start, end } : undefined;
}

/** As it is, as a form sends it, as Python shows its bytes, and in lower case, as in a host name. */
function inPlainText(value: string): string[] {
  const spellings = new Set([
    value,
    value.replaceAll(" ", "+"),
    Buffer.from(value).toString("latin1"),
    value.toLowerCase(),
    value.replace(/[\s\\]/g, ""),
  ]);
  // Undoing a text's escapes also changes the spaces and backslashes that are the value's own.
  for (const spelling of spellings) spellings.add(unescaped(spelling).text);
  return [...spellings].filter((spelling) => spelling === value || !isCommon(spelling));
}

/**
 * In a longer text, such as "user:password", a value starts at one of three places in a group of
 * bytes. The characters at its ends also depend on its neighbours, so they are left out.
 */
function inBase64(value: string): Set<string> {
  const spellings = [0, 1, 2].flatMap((before) => {
    const bytes = Buffer.from(" ".repeat(before) + value);
    const [start, end] = [Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString("base64"), bytes.toString("base64url")].map((it) =>
      it.slice(start, end),
    );
  });
  return new Set(spellings);
}
