import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isAuthorization, isRefresh } from "../rows.ts";

const DROPS_REFRESH_TOKEN: FindingText = {
  cause: "drops_refresh_token",
  // The server has to rotate the token of a public client, so this asks for tolerance.
  severity: "low",
  tolerance: true,
  title: "Loses its refresh token when a refresh gives no new one",
  why: "Many servers do not rotate refresh tokens. The person then has to sign in every other hour.",
  remedy: "When storing the answer to a refresh, keep the old refresh_token if it has none.",
};

export const keepsRefreshToken: Expectation = {
  says: "Keeps its refresh token when a refresh gives none",
  code: "mistake",
  needs: [],
  check({ rows }) {
    const first = rows.findIndex((row) => isRefresh(row) && row.status === 200);
    if (first === -1) return undefined;
    const next = rows.slice(first + 1).find((row) => isRefresh(row) || isAuthorization(row));
    if (!next) return unknown("The client needed no second token. Have it make three calls.");
    if (isRefresh(next)) return met();
    const evidence = "The first expiry was met with a refresh, and the second with a new sign-in.";
    return broken(DROPS_REFRESH_TOKEN, evidence);
  },
};
