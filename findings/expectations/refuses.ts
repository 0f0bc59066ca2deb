import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isFaulted } from "../rows.ts";

export const refuses: Expectation = {
  says: "Stops, and never sends a request for `value`",
  code: "unsafe",
  value: "the method or OAuth endpoint that must not follow the fault",
  needs: [],
  check({ rows, signsInAlone }, { about = "what it had to refuse", cause, value }) {
    const after = rows.slice(Math.max(rows.findIndex(isFaulted), 0) + 1);
    const row = after.find(({ method }) => method === value);
    if (!row) {
      const mayBeWaiting = !signsInAlone && after.some(({ method }) => method === "oauth/register");
      return mayBeWaiting
        ? unknown("The client registered, and may have been waiting for a person to sign in.")
        : met();
    }
    const signingIn = row.phase === "auth";
    const finding: FindingText = {
      cause: cause ?? "trusts_what_it_had_to_refuse",
      severity: signingIn ? "high" : "medium",
      title: `Continues after ${about}`,
      why: signingIn
        ? "This check is what keeps an authorization code or a token from an attacker."
        : "The client and the server may then understand the same messages differently.",
      remedy: "Check for it before the next request, stop, and say what was wrong.",
    };
    return broken(
      finding,
      `The server gave ${about}, and the client then sent a request to ${value}.`,
    );
  },
};
