/** Finds the values that their place marks as secret: after a name, a flag or a scheme, or in a URL. */

import type { Span } from "./span.ts";
import { isSetting, looksRandom, mayBeKey } from "./values.ts";

export const SECRET_WORD =
  "(?:token|secret|pass(?:word|wd|phrase|code)?|pwd|pw|pat|(?:api|access|private)?key|auth|authorization|credentials?|creds|cookie|bearer|jwt|signature|sig)";
/** These may be run together with another word, as in PGPASSWORD. */
const WORD = `(?:(?<![a-z])${SECRET_WORD}|token|secret|password|apikey)`;
const LAST_WORD = new RegExp(`${WORD}$`);
const ANY_WORD = new RegExp(`${WORD}s?(?![a-z])|session`);
const HARMLESS =
  /(^no|progress|page|idempotency|cache|sort|partition|primary|public)[_-](token|key|auth)$/;

/** Whether `value` is a secret, given the name of its variable, flag, header or field. */
export function isSecret(name: string, value: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  if (!ANY_WORD.test(words) || HARMLESS.test(words.replace(/^-+/, "")) || isSetting(value))
    return false;
  // "key" alone is as often an order's, and TOKEN_TYPE or AUTH_MODE only speak of a secret.
  return LAST_WORD.test(words) && words !== "key" ? true : looksRandom(value);
}

interface Label {
  /** Its group `value` is the secret. */
  pattern: RegExp;
  holds?(value: string, name: string): boolean;
}

/** In quotes, which may be escaped, or else up to what ends a word. A scheme before it stays. */
const VALUE = String.raw`(?<quote>\\{0,3}["'])?(?:(?:Bearer|Basic|Token) +)?(?<value>(?<=["'])[^"'\\\n]{1,4096}(?=\k<quote>)|[^\s"'&;,<>\\“”…]{1,4096})`;
const label = (source: string, holds?: Label["holds"]): Label => ({
  pattern: new RegExp(source, "dgi"),
  ...(holds && { holds }),
});
const named = (value: string, name: string) => isSecret(name, value);

const LABELS = [
  // The id of a case, as in "oauth.token:expired", has a dot before the name and no space after it.
  label(
    String.raw`(?<![\w-])(?!(?<=\.)[\w-]{1,64}:\w)(?<name>[\w-]{2,64})(?=(?:\\{0,3}["'])? ?(?:=>|[=:]) ?${VALUE})`,
    named,
  ),
  label(String.raw`(?<!\S)(?<name>--?[a-z][\w-]{1,64})(?= +(?!-)${VALUE})`, named),
  label(String.raw`\b(?:Bearer|Basic) +(?<value>[\w+/=~.%-]{1,4096})`, mayBeKey),
  label(String.raw`(?<!\S)(?:-u|--user)[ =]["']?[^\s:]{1,256}:(?<value>[^\s"']{1,4096})`),
  // The last @ ends a password, which may hold one that nobody has encoded.
  label(String.raw`://[^\s/:@]{0,256}:(?!\d+/)(?<value>[^\s"']{1,256})@`),
  label(String.raw`://(?<value>[^\s/:@]{1,256})[:@]`, looksRandom),
  label(String.raw`\bCookie["']?: ?["']?(?<value>[\w.-]+=[^\s;"']+(?:; ?[\w.-]+=[^\s;"']+)*)`),
];

export function labelledIn(text: string): Span[] {
  if (!/[=:]|-\w+ |b(earer|asic) /i.test(text)) return [];
  return LABELS.flatMap(({ pattern, holds }) =>
    [...text.matchAll(pattern)].flatMap(({ groups, indices }) => {
      const { name = "", value = "" } = groups ?? {};
      const [start = 0, end = 0] = indices?.groups?.value ?? [];
      return !isSetting(value) && (holds?.(value, name) ?? true) ? { start, end } : [];
    }),
  );
}
