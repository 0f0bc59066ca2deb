import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { nextRenewal, SIGNED_IN_INSTEAD } from "../renewals.ts";
import { isRefresh, wasTolerated } from "../rows.ts";

const SPENT_REFRESH_TOKEN: FindingText = {
  cause: "spent_refresh_token",
  severity: "medium",
  title: "Uses one refresh token more than once",
  why: "A server that rotates refresh tokens takes the reuse for theft, and signs the person out.",
  remedy:
    "Make one refresh at a time, let the other requests wait for it, and store the new refresh token.",
};

const DROPS_ROTATED_TOKEN: FindingText = {
  cause: "drops_rotated_token",
  severity: "medium",
  title: "Loses the new refresh token that a refresh gives",
  why: "The person then has to sign in at every other expiry.",
  remedy: "Store the whole answer to a refresh, its refresh_token too.",
};

export const refreshesOnce: Expectation = {
  says: "Never presents a refresh token that it has spent, and keeps the new one",
  code: "mistake",
  needs: [],
  check({ rows }) {
    const refreshes = rows.filter(isRefresh);
    const worked = refreshes.find(({ status }) => status === 200);
    if (!worked) return undefined;
    const refused = refreshes.filter(
      ({ status, mistakes }) =>
        status === 400 && mistakes.every((it) => wasTolerated(it, [worked])),
    );
    // A client that gave a refresh up never got the new token, and has only the old one to try.
    if (refreshes.some(({ cancelled }) => cancelled)) return met();
    if (refused.length === 0)
      return nextRenewal(rows, worked) === "sign-in"
        ? broken(DROPS_ROTATED_TOKEN, SIGNED_IN_INSTEAD)
        : met();
    const evidence = `The client made ${refreshes.length} refreshes, and the server refused ${refused.length} of them.`;
    return broken(SPENT_REFRESH_TOKEN, evidence);
  },
};
