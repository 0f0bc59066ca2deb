/** What a client does with its scopes and its refresh token. */

import type { Check } from "../check.ts";
import { isAuthorization, isRefresh, wasTolerated } from "../rows.ts";
import { quoted } from "../words.ts";

/** offline_access asks for a refresh token, and is no scope of the resource's. */
const scopesIn = (text: unknown): string[] =>
  String(text ?? "")
    .split(" ")
    .filter((scope) => scope !== "" && scope !== "offline_access");

const inWords = (scopes: string[]) => (scopes.length > 0 ? quoted(scopes.join(" ")) : "no scope");

export const refreshesOnce: Check = ({ rows }) => {
  const refreshes = rows.filter(isRefresh);
  const worked = refreshes.find(({ status }) => status === 200);
  if (!worked) return undefined;
  const refused = refreshes.filter(
    ({ status, mistakes }) => status === 400 && mistakes.every((it) => wasTolerated(it, [worked])),
  );
  // A client that gave a refresh up never got the new token, and has only the old one to try.
  if (refused.length === 0 || refreshes.some(({ cancelled }) => cancelled)) return undefined;
  return {
    cause: "spent_refresh_token",
    severity: "medium",
    title: "Uses one refresh token more than once",
    evidence: `The client made ${refreshes.length} refreshes for one expiry, and the server refused ${refused.length} of them.`,
    why: "A server that rotates refresh tokens takes the reuse for theft, and signs the person out.",
    remedy:
      "Make one refresh at a time, let the other requests wait for it, and store the new refresh token.",
  };
};

export const keepsRefreshToken: Check = ({ rows }) => {
  const after = rows.slice(rows.findIndex((row) => isRefresh(row) && row.status === 200) + 1);
  const next = after.find((row) => isRefresh(row) || isAuthorization(row));
  if (!next) return { doubt: "The client needed no second token. Have it make three calls." };
  if (isRefresh(next) || after.length === rows.length) return undefined;
  return {
    cause: "drops_refresh_token",
    severity: "medium",
    title: "Loses its refresh token when a refresh gives no new one",
    evidence: "The first expiry was met with a refresh, and the second with a new authorization.",
    why: "Many servers do not rotate refresh tokens. The person then has to sign in every other hour.",
    remedy: "When storing the answer to a refresh, keep the old refresh_token if it has none.",
  };
};

export const asksForScope: Check = ({ rows }, { about = "the right scope", value }) => {
  const asked = scopesIn(rows.find(isAuthorization)?.params?.scope);
  const wanted = scopesIn(value);
  if (wanted.length > 0 ? wanted.every((scope) => asked.includes(scope)) : asked.length === 0)
    return undefined;
  return {
    cause: "picks_wrong_scope",
    severity: "low",
    title: "Does not ask for the scopes that the server names",
    evidence: `The client was to ask for ${about}, and asked for ${inWords(asked)}.`,
    why: "Its token lacks what the first request needs, or the server refuses a scope that it does not know.",
    remedy:
      "Use the scope of the challenge, or else all of the resource's scopes_supported, or else none.",
  };
};

export const keepsScopes: Check = ({ rows }) => {
  const asked = rows.filter(isAuthorization).map((row) => scopesIn(row.params?.scope));
  if (asked.length < 2)
    return {
      doubt: "The client did not authorize again for the new scope, so it had none to lose.",
    };
  const loss = asked
    .map((before, index) => ({ before, after: asked[index + 1] ?? before }))
    .find(({ before, after }) => before.some((scope) => !after.includes(scope)));
  if (!loss) return undefined;
  return {
    cause: "drops_scopes",
    severity: "medium",
    title: "Gives up its scopes when it asks for another",
    evidence: `The client asked for ${inWords(loss.before)}, and after a challenge for only ${inWords(loss.after)}.`,
    why: "What worked before now needs a sign-in, which loses the new scope in its turn.",
    remedy:
      "Authorize for the union of the scopes that were asked for before and those in the challenge.",
  };
};
