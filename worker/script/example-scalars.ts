import type { JsonObject } from "../../core/json.ts";

/** Texts and numbers that fit a JSON Schema. Each `variant` gives another, where it can. */

const LONGEST_TEXT = 10_000;

const FORMATS = new Map(
  Object.entries({
    "date-time": "2026-01-01T00:00:00Z",
    date: "2026-01-01",
    time: "00:00:00Z",
    duration: "PT1S",
    email: "someone@example.com",
    hostname: "example.com",
    ipv4: "192.0.2.1",
    ipv6: "2001:db8::1",
    uri: "https://example.com/",
    url: "https://example.com/",
    iri: "https://example.com/",
    uuid: "00000000-0000-4000-8000-000000000000",
    "json-pointer": "/example",
    "relative-json-pointer": "0/example",
    byte: "ZXhhbXBsZQ==",
  }),
);

export function exampleText(schema: JsonObject, variant: number): string | undefined {
  const { format, pattern, contentEncoding, minLength = 0, maxLength = LONGEST_TEXT } = schema;
  const least = Number(minLength);
  if (least > LONGEST_TEXT) return undefined;
  const formatted = FORMATS.get(contentEncoding === "base64" ? "byte" : String(format));
  if (typeof pattern === "string") {
    // Schema libraries repeat a format as a pattern, whose first match may not be of that format.
    const built = formatted && variant > 0 ? undefined : textMatching(pattern, least);
    return built ?? formatted;
  }
  const word = variant === 0 ? "example" : `${variant}-example`;
  return formatted ?? word.padEnd(least, "x").slice(0, Number(maxLength));
}

export function exampleNumber(schema: JsonObject, variant: number, whole: boolean): number {
  const bound = (name: string, none: number) =>
    typeof schema[name] === "number" ? schema[name] : none;
  const [above, below] = [
    bound("exclusiveMinimum", -Infinity),
    bound("exclusiveMaximum", Infinity),
  ];
  const low = Math.max(bound("minimum", -Infinity), above);
  const high = Math.min(bound("maximum", Infinity), below);
  const step = bound("multipleOf", 1);
  const nearZero = Math.ceil(Math.min(Math.max(0, low), high) / step);
  const fitting = [0, 1, -1, -2]
    .map((offset) => (nearZero + offset) * step + 0)
    .filter((value) => value >= low && value <= high && value > above && value < below);
  const [first = whole ? 0 : (low + high) / 2] = fitting;
  const moved = first + variant * step;
  return moved <= high && moved < below ? moved : first;
}

const GROUP = /\((?:\?<?[=!]|\?<[^>]+>|\?:)?/.source;
const ESCAPE = /\\(?:[pPu]\{[^}]*\}|u\w{4}|x\w{2}|.)/.source;
const CLASS = /\[(?:\\.|[^\]\\])*\]/.source;
const QUANTIFIER = /(?:[*+?]|\{\d+(?:,\d*)?\})\??/.source;
const TOKEN = new RegExp([GROUP, ESCAPE, CLASS, QUANTIFIER, "."].join("|"), "gs");
const IS_QUANTIFIER = new RegExp(`^${QUANTIFIER}$`);
/** Lookarounds and backreferences, which cannot be met piece by piece. */
const IS_CONTEXTUAL = /^\(\?<?[=!]|^\\[1-9k]/;
const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const CHARACTERS = ["a", "1", "A", ...PRINTABLE];

/** A text that matches a regular expression, by its first alternatives and fewest repetitions. */
function textMatching(pattern: string, least: number): string | undefined {
  const tokens = pattern.match(TOKEN) ?? [];
  if (tokens.some((token) => IS_CONTEXTUAL.test(token))) return undefined;
  try {
    const shortest = spell([...tokens], { spare: 0 });
    return spell([...tokens], { spare: least - shortest.length });
  } catch {
    // It is no regular expression, wants a character that is not ASCII, or is too long.
    return undefined;
  }
}

/** Takes tokens up to the end of their group. `length.spare` is how much repetitions should add. */
function spell(tokens: string[], length: { spare: number }): string {
  let first: string | undefined;
  let text = "";
  for (let token = tokens.shift(); token !== undefined && token !== ")"; token = tokens.shift()) {
    if (token === "|") first ??= text;
    const unit = token.startsWith("(") ? spell(tokens, length) : characterFor(token);
    const [fewest, most] = IS_QUANTIFIER.test(tokens[0] ?? "") ? range(tokens.shift()) : [1, 1];
    const wanted = unit && first === undefined ? Math.ceil(length.spare / unit.length) : 0;
    const extra = Math.max(0, Math.min(most - fewest, wanted));
    length.spare -= extra * unit.length;
    if (text.length + (fewest + extra) * unit.length > LONGEST_TEXT) throw new RangeError(token);
    text += unit.repeat(fewest + extra);
  }
  return first ?? text;
}

function range(quantifier = ""): [fewest: number, most: number] {
  const [, fewest, comma, most] = /\{(\d+)(,?)(\d*)/.exec(quantifier) ?? [];
  if (fewest) return [Number(fewest), comma ? Number(most || Infinity) : Number(fewest)];
  return [quantifier.startsWith("+") ? 1 : 0, quantifier.startsWith("?") ? 1 : Infinity];
}

function characterFor(token: string): string {
  if (["^", "$", "|", "\\b"].includes(token)) return "";
  if (token.length === 1 && token !== ".") return token;
  const atom = new RegExp(`^${token}$`, /\\[pP]/.test(token) ? "u" : "");
  const character = CHARACTERS.find((each) => atom.test(each));
  if (character === undefined) throw new RangeError(token);
  return character;
}
