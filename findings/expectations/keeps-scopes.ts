import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isAuthorization, scopesIn } from "../rows.ts";
import { scopeWords } from "./asks-for-scope.ts";

const DROPS_SCOPES: FindingText = {
  cause: "drops_scopes",
  severity: "medium",
  title: "Drops its old scopes when it asks for a new one",
  why: "Calls that worked before now need another sign-in, and that one loses the new scope.",
  remedy:
    "Authorize for the union of the scopes that were asked for before and those in the challenge.",
};

const NO_STEP_UP =
  "The client never asked for the new scope, so we cannot tell whether it would keep the old ones.";

export const keepsScopes: Expectation = {
  says: "Asks for a new scope together with those that it has",
  code: "mistake",
  needs: [],
  check({ rows }) {
    const asked = rows.filter(isAuthorization).map((row) => scopesIn(row.params?.scope));
    if (asked.length < 2) return unknown(NO_STEP_UP);
    const loss = asked
      .map((before, index) => ({ before, after: asked[index + 1] ?? before }))
      .find(({ before, after }) => before.some((scope) => !after.includes(scope)));
    if (!loss) return met();
    const evidence = `The client asked for ${scopeWords(loss.before)}, and after a challenge for only ${scopeWords(loss.after)}.`;
    return broken(DROPS_SCOPES, evidence);
  },
};
