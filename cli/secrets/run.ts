import type { Me } from "../../worker/types.ts";
import type { Api } from "../api.ts";
import { remember } from "./mask.ts";

const accounts = new WeakMap<Api, Promise<Me>>();

const keyOf = (url: string) => url.slice(url.lastIndexOf("/") + 1);
/** The rest of a credential is no secret, and has the run's id, which reports show. */
const sealOf = (credential: string) => credential.replace(/^mf[a-z]_\w+_/, "");

/**
 * Gives a function that takes the account's tokens and keys, and the keys of `runUrls`, out of a
 * text. It changes nothing else, so the judge can read its result, and a text that it has changed
 * held one of them. From now on they are masked in all output too.
 */
export async function hideSecrets(
  api: Api,
  ...runUrls: (string | undefined)[]
): Promise<(text: string) => string> {
  const account = accounts.get(api) ?? api.me();
  accounts.set(api, account);
  const { token, apiToken, link } = await account;
  const standIns = new Map([
    [token, "<token>"],
    [apiToken, "<token>"],
    [api.address.token, "<token>"],
    [keyOf(link), "<key>"],
    ...runUrls.map((url = link) => [keyOf(url), "<key>"] as const),
  ]);
  remember([...standIns.keys()].map(sealOf));
  return (text) =>
    [...standIns].reduce((rest, [secret, standIn]) => rest.replaceAll(secret, standIn), text);
}
