/**
 * The secrets of this process, and the one function that takes them out of its output. `inert`
 * calls it for the terminal, HTML, XML and Markdown, and `maskedJson` for JSON. Nothing is masked
 * sooner, so the judge and a check's expectations see what was really said.
 */

import { isObject } from "../../core/json.ts";
import { withoutSecrets } from "./collect.ts";
import { KnownSecrets, type Origin } from "./known.ts";
import { isSecret, labelledIn } from "./labels.ts";
import { replaceSpans, type Span } from "./span.ts";
import { isCommon, mayBeKey } from "./values.ts";
import { vendorKeysIn } from "./vendors.ts";

const known = new KnownSecrets();

/** From now on these values are masked in all output. */
export function remember(secrets: string[], origin?: Origin): void {
  known.add(secrets, origin);
}

/** Remembers the keys in a text that their form gives away. Once it is cut, they lose that form. */
export const rememberKeysIn = (text: string): void => remember(vendorKeysIn(text));

export function mask(text: string): string {
  rememberKeysIn(text);
  // In prose, a name such as "token:" is also followed by ordinary words.
  const labelled = labelledIn(text).filter(({ start, end }) => {
    const value = text.slice(start, end);
    return known.has(value) || mayBeKey(value);
  });
  return replaceSpans(text, [...ownKeysIn(text), ...known.spansIn(text), ...labelled]);
}

/** Misfire's own tokens, cookies and keys, by the prefixes in worker/account/credentials.ts. */
const ownKeysIn = (text: string): Span[] =>
  [...text.matchAll(/mf([talcr])_[\da-f]{20}_\w*/g)].map(({ 0: key, 1: kind, index }) => ({
    start: index,
    end: index + key.length,
    standIn: kind === "l" || kind === "r" ? "<key>" : "<token>",
  }));

/** Masks a command word by word, so that it can then be quoted for a shell. */
export const maskCommand = (words: string[]): string[] =>
  withoutSecrets(words.map((word) => known.hide(word))).map(mask);

/** As `JSON.stringify`. Each value is masked by itself, so the result is always valid JSON. */
export function maskedJson(value: unknown, indent?: number): string {
  // A report repeats most of its texts, and all of its keys.
  const seen = new Map<string, string>();
  const maskOnce = (text: string) => {
    const masked = seen.get(text) ?? mask(text);
    seen.set(text, masked);
    return masked;
  };
  const replacer = (key: string, each: unknown) => {
    if (typeof each === "string") return isMaskedField(key, each) ? "<token>" : maskOnce(each);
    if (typeof each === "number")
      return known.has(`${each}`) && !isCommon(`${each}`) ? "<token>" : each;
    if (!isObject(each) || Object.keys(each).every((name) => maskOnce(name) === name)) return each;
    return Object.fromEntries(Object.entries(each).map(([name, it]) => [maskOnce(name), it]));
  };
  return JSON.stringify(value, replacer, indent);
}

const isMaskedField = (name: string, value: string) =>
  isSecret(name, value) && (known.has(value) || (mayBeKey(value) && !/\s/.test(value)));
