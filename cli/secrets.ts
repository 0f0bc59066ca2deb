import type { Me } from "../worker/types.ts";
import type { Api } from "./api.ts";

const accounts = new WeakMap<Api, Promise<Me>>();

const keyOf = (url: string) => url.slice(url.lastIndexOf("/") + 1);

/**
 * Gives a function that takes the account's tokens and keys, and the key of `runUrl`, out of a
 * text. Reports get shared, and clients like to quote their URL and their headers.
 */
export async function hideSecrets(api: Api, runUrl?: string): Promise<(text: string) => string> {
  const account = accounts.get(api) ?? api.me();
  accounts.set(api, account);
  const { token, apiToken, link } = await account;
  const standIns = new Map([
    [token, "<token>"],
    [apiToken, "<token>"],
    [api.address.token, "<token>"],
    [keyOf(link), "<key>"],
    [keyOf(runUrl ?? link), "<key>"],
  ]);
  return (text) =>
    [...standIns].reduce((rest, [secret, standIn]) => rest.replaceAll(secret, standIn), text);
}

const SECRET_NAME = "(?:token|secret|passw(?:or)?d|(?:api|[-_])key)";
const SECRET_FLAG = new RegExp(`^(?:-[\\w-]*${SECRET_NAME}|--user)$`, "i");
/** A value that starts with "$" names a variable, and gives nothing away. */
const VALUE = /(?!Bearer )[^\s"'&;$<][^\s"'&;]*/.source;
/** In each, the first group stays. */
const SECRETS = [
  new RegExp(`(\\b(?:Bearer|Basic) +|\\bAuthorization: *(?!Basic ))${VALUE}`, "gi"),
  new RegExp(`(${SECRET_NAME}["']?[=:] *["']?|\\s--[\\w-]*${SECRET_NAME} +)${VALUE}`, "gi"),
  /(:\/\/[^\s/:@]+:)[^\s/@]+(?=@)/g,
];

/** A part of a URL's path that is no plain word may be a key. */
export const keysInPath = (url: string): string[] =>
  (URL.parse(url)?.pathname.split("/") ?? []).filter((part) => /^(?=.*\d).{8}|^.{20}/.test(part));

/** What `maskCredentials` takes out of these words. */
export function credentialsIn(words: string[]): string[] {
  const found: string[] = [];
  maskCredentials(words, (secret) => found.push(secret));
  return found;
}

/** Takes out of a command's words what looks like a credential of the user's own. */
export function maskCredentials(words: string[], onSecret?: (secret: string) => void): string[] {
  const mask = (match: string, kept = "") => {
    onSecret?.(match.slice(kept.length));
    return `${kept}<token>`;
  };
  return words.map((word, index) => {
    const before = words[index - 1] ?? "";
    const isValue = SECRET_FLAG.test(before)
      ? !word.startsWith("-")
      : before === "-u" && word.includes(":");
    return isValue
      ? mask(word)
      : SECRETS.reduce((rest, secret) => rest.replace(secret, mask), word);
  });
}
