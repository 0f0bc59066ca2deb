import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { nextRenewal, SIGNED_IN_INSTEAD } from "../renewals.ts";
import { isRefresh } from "../rows.ts";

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
    const first = rows.find((row) => isRefresh(row) && row.status === 200);
    if (!first) return undefined;
    const next = nextRenewal(rows, first);
    if (!next) return unknown("The client made no second refresh. Have it make three calls.");
    return next === "refresh" ? met() : broken(DROPS_REFRESH_TOKEN, SIGNED_IN_INSTEAD);
  },
};
