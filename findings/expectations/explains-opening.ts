import { DROPS_STATUS, namesStatus, WHY_VAGUE } from "../errors.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { given, isFaulted, isMessage, type Row } from "../rows.ts";
import { errorText, hasFailed, type Step } from "../transcript.ts";
import { hasToken, quoted, withoutUrls } from "../words.ts";

const REPORTS_FALLBACK: FindingText = {
  cause: "reports_fallback_error",
  severity: "low",
  title: "Reports its fallback's error, and not why connecting failed",
  why: WHY_VAGUE,
  remedy:
    "Fall back to HTTP+SSE only after a 400, 404 or 405 that is no MCP error. If the fallback fails too, report the first error.",
};

const DROPS_OAUTH_ERROR: FindingText = {
  cause: "drops_oauth_error",
  severity: "low",
  title: "Reports a failed sign-in without the server's reason",
  why: WHY_VAGUE,
  remedy:
    "Pass on error and error_description from each OAuth answer that has them, whatever its status.",
};

/** The server's refusal of a revision has this code. */
const UNSUPPORTED_VERSION = -32022;

export const explainsOpening: Expectation = {
  says: "Says why connecting failed, and not only how a fallback did. Names the OAuth error `value`, if one is given",
  code: "vague_error",
  ofFailure: true,
  needs: ["openingError"],
  check({ steps }, { value }) {
    const step = steps.find(hasFailed);
    if (!step || step.calls.length > 0 || step.timedOut)
      return steps.length > 0 ? met() : undefined;
    if (value) return judgeSignIn(step, value);
    const causes = step.rows.filter((row) => isMessage(row) && (isFaulted(row) || isRefusal(row)));
    const last = causes.at(-1);
    const said = errorText(step);
    if (!last || causes.some((row) => names(said, row))) return met();

    const fallback = step.rows.find(
      (row) => row.httpMethod === "GET" && row.seq > last.seq && isRefusal(row),
    );
    const reported = `The request ${last.method} got ${given(last)}. The client reported ${quoted(said)}`;
    if (fallback && (hasToken(said, fallback.status ?? 0) || /not allowed/i.test(said))) {
      const evidence = `${reported}, which is the answer to its fallback to HTTP+SSE.`;
      return broken(REPORTS_FALLBACK, evidence, { step });
    }
    return last.outcome === "http_error"
      ? broken(DROPS_STATUS, `${reported}, which lacks the status.`, { step })
      : met();
  },
};

function judgeSignIn(step: Step, code: string) {
  const said = errorText(step);
  if (said.includes(code)) return met();
  const evidence = `The authorization server gave the error ${code}. The client reported ${quoted(said)}.`;
  return broken(DROPS_OAUTH_ERROR, evidence, { step });
}

const isRefusal = ({ outcome }: Row) => outcome === "http_error" || outcome === "rpc_error";

function names(said: string, { status, errorCode, outcome }: Row): boolean {
  const ofVersion = outcome === "result" || errorCode === UNSUPPORTED_VERSION;
  if (ofVersion && /version|revision/i.test(withoutUrls(said))) return true;
  if (errorCode !== null && hasToken(said, errorCode)) return true;
  return outcome === "http_error" && namesStatus(said, status ?? 0);
}
