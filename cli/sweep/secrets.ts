import type { Me } from "../../worker/types.ts";
import type { Api } from "../api.ts";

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
