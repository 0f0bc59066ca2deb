import { clauses } from "../../core/clauses.ts";
import { DROPS_STATUS, namesStatus, WHY_VAGUE } from "../errors.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { asksForResult, given, type Row, shows } from "../rows.ts";
import { callsOf, DOING, errorText, hasFailed, type Step } from "../transcript.ts";
import { hasToken, quoted } from "../words.ts";

const DROPS_ERROR_TEXT: FindingText = {
  cause: "drops_error_text",
  severity: "low",
  title: "Reports a failure without the server's text",
  why: WHY_VAGUE,
  remedy: "Pass on a tool error's content, and a protocol error's code and message.",
};

export const explains: Expectation = {
  says: "Passes on the server's error text, or the HTTP status",
  code: "vague_error",
  clause: clauses.toolErrors,
  holds: "scripts",
  ofFailure: true,
  needs: ["errors"],
  check: (transcript) =>
    [...callsOf(transcript), ...transcript.steps.filter((it) => mayList(it) && hasFailed(it))].map(
      (step) => {
        const last = mayList(step) ? refusedListOf(step) : step.calls.findLast(asksForResult);
        // A call that succeeded after all has nothing to explain. One that timed out is a hang.
        return last && hasFailed(step) && !step.timedOut ? judgeError(step, last) : met();
      },
    ),
};

/** Some libraries list as they connect. */
const mayList = (step: Step) => step.do === "list" || step.do === "connect";

/** Only a driver shows the error of a listing. */
const refusedListOf = ({ error, rows }: Step) =>
  error === undefined
    ? undefined
    : rows.findLast(({ phase, outcome }) => phase === "discovery" && outcome === "http_error");

function judgeError(step: Step, last: Row) {
  const said = errorText(step);
  // An agent's account quotes what the model was told.
  const quote = step.error ?? (step.account ? "" : said);
  const lacking = (what: string) =>
    `${DOING[step.do]} got ${given(last)}. What the client reported${quote ? `, ${quoted(quote)},` : ""} lacks ${what}.`;
  const namesAnswer =
    [...step.calls, last].some((row) => shows(said, row)) ||
    (last.errorCode !== null && hasToken(said, last.errorCode));
  if (namesAnswer) return met();
  if (last.outcome === "http_error") {
    // A redirect that is not followed may be explained in any words.
    const isNamed = (last.status ?? 0) < 400 || namesStatus(said, last.status ?? 0);
    return isNamed ? met() : broken(DROPS_STATUS, lacking("the status"), { step });
  }
  if (last.outcome !== "tool_error" && last.outcome !== "rpc_error") return met();
  return last.markers.length > 0
    ? broken(DROPS_ERROR_TEXT, lacking("the server's text, or its end"), { step })
    : unknown("The server's error had no marker, so it cannot be found in the client's.");
}
