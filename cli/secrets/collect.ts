/** Finds the secrets in what the user has given: commands, variables, URLs and files. */

import { percentDecoded } from "./escapes.ts";
import { isSecret, labelledIn } from "./labels.ts";
import { replaceSpans, type Span } from "./span.ts";
import { isSetting, looksRandom, mayBeKey } from "./values.ts";

/** The word after one of these is one name and one value, which may hold spaces. */
const BEFORE_PAIR = /^(--arg|--env|-e|env|--header|-H|\w+=.*)$/s;

/** `before` is the previous word of a command. */
function spansIn(word: string, before = ""): Span[] {
  const rest = (start: number) => [{ start, end: word.length }];
  if (/^--?\w[\w-]*$/.test(before) && !word.startsWith("-")) {
    const scheme = /^((Bearer|Basic) +)?/i.exec(word)?.[0].length ?? 0;
    if (isSecret(before, word.slice(scheme))) return rest(scheme);
    if (/^(-u|--user)$/.test(before) && word.includes(":")) return rest(word.indexOf(":") + 1);
  }
  const [head = "", name = ""] = /^([\w-]+)(?:=|: *(?:(?:Bearer|Basic) +)?)/i.exec(word) ?? [];
  if (head && (BEFORE_PAIR.test(before) || word.startsWith("--"))) {
    const value = word.slice(head.length);
    const isHeader = /^(--header|-H)$/.test(before);
    if (isSecret(name, value) || (isHeader && looksRandom(value))) return rest(head.length);
  }
  return [...labelledIn(word), ...keysInUrls(word)];
}

/** A key may be a part of a URL's path, or be in its query under any name. */
const keysInUrls = (text: string): Span[] =>
  [...text.matchAll(/(?<=\bhttps?:\/\/[^\s/?]+)[/?][^\s"']*/g)].flatMap((url) =>
    [...url[0].matchAll(/(?<=[/=])[^/?&#]+/g)]
      .filter(([part]) => looksRandom(part))
      .map(({ 0: part, index }) => {
        const start = url.index + index;
        return { start, end: start + part.length };
      }),
  );

/** A secret, and those in it: the key after a scheme, each cookie, and what an encoding hides. */
export function withParts(secret: string): string[] {
  const bare = secret.trim().replace(/^(Bearer|Basic|Token) +/i, "");
  const cookies = [...bare.matchAll(/(?:^|; ?)[\w.-]+=([^;=][^;]*)/g)].map(
    ([, value = ""]) => value,
  );
  const pair = /^[!-~]+:([ -~]+)$/.exec(Buffer.from(bare, "base64").toString("latin1"));
  const password = /^[^:]+:(.+)$/.exec(bare)?.[1];
  return [bare, ...cookies, pair?.[1] ?? "", password && mayBeKey(password) ? password : ""]
    .flatMap((value) => [value, percentDecoded(value)])
    .filter((value) => !isSetting(value));
}

const secretsInWord = (word: string, before?: string) =>
  spansIn(word, before).flatMap(({ start, end }) => withParts(word.slice(start, end)));

/** Takes a text, a command as a list of words, or a mapping such as the environment, at any depth. */
export function secretsIn(given: unknown, name = ""): string[] {
  if (Array.isArray(given)) {
    return given.flatMap((item, index) =>
      typeof item === "string" && !isSecret(name, item)
        ? secretsInWord(item, `${given[index - 1]}`)
        : secretsIn(item, name),
    );
  }
  if (typeof given === "object" && given !== null)
    return Object.entries(given).flatMap(([key, value]) => secretsIn(value, key));
  const text = `${given}`;
  return isSecret(name, text) ? withParts(text) : secretsInWord(text);
}

/** A command to quote. Here a secret is known by its place, so even a common word is masked. */
export const withoutSecrets = (words: string[]): string[] =>
  words.map((word, index) => replaceSpans(word, spansIn(word, words[index - 1])));
