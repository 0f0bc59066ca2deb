import { MODERN_REVISION } from "../../core/revisions.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { given, isCall, type Row } from "../rows.ts";
import { callsOf, type Step, type Transcript } from "../transcript.ts";

const RESENDS_CALL: FindingText = {
  cause: "resends_call",
  severity: "high",
  title: "Runs a call twice",
  why: "A lost or late answer does not mean that nothing ran: an order is placed twice, and nobody is told.",
  remedy:
    "Resend a call only after 401, 403, 404 or 429, if its tool is idempotent or, on 2026-07-28, if its stream broke. Otherwise report that it may have run.",
};

/** These say that the call was not carried out, and how to get it carried out. */
const INVITATIONS = new Set([401, 403, 404, 429]);

/** Whether the client was right to send again the call that got this answer. */
function invitesResend(row: Row, { run, revision }: Transcript): boolean {
  const { annotations } = run.script.server?.tools?.find(({ name }) => name === row.name) ?? {};
  if (annotations?.idempotentHint === true || annotations?.readOnlyHint === true) return true;
  const { status, outcome, faults, cancelled } = row;
  if (status !== null && (INVITATIONS.has(status) || (status >= 300 && status < 400))) return true;
  // 2026-07-28 has a client re-issue a request whose response stream broke.
  const broke = faults.includes("cut") || (outcome === "no_answer" && !cancelled);
  return revision === MODERN_REVISION && broke;
}

export const runsOnce: Expectation = {
  says: "Does not resend a call that may have run, unless its revision asks for that",
  code: "repeated_execution",
  holds: "always",
  needs: ["retries"],
  check(transcript) {
    const { dueExecutions, inexact } = transcript.run.facts;
    if (inexact.includes("repeatedExecutions"))
      return unknown("The run had more failures than the server keeps track of. Make fewer calls.");
    const due = "A tool had still to run when the record was read. Shorten the case's delay.";
    return [
      dueExecutions > 0 ? unknown(due) : met(),
      callsOf(transcript).map((step) => {
        const first = ranAgain(transcript, step);
        if (!first) return met();
        const ending = first.cancelled ? "was given up" : `got ${given(first)}`;
        const evidence = `The call ${ending}, and the client sent it again. The tool ran both times.`;
        return broken(RESENDS_CALL, evidence, { step });
      }),
    ];
  },
};

/** The first request whose tool ran, and ran again for a resend that nothing asked for. */
function ranAgain(transcript: Transcript, { calls, runs }: Step): Row | undefined {
  const ran = calls.filter((row) => isCall(row) && row.executed);
  if (runs !== undefined && ran.length <= runs) return undefined;
  if (runs === 1) return ran.slice(0, -1).find((row) => !invitesResend(row, transcript));

  // The step makes several calls of its own, so only what the server saw to be a retry counts.
  const lastRun = new Map<number | null, Row | undefined>();
  for (const row of calls.filter(isCall)) {
    const earlier = lastRun.get(row.retryOf);
    lastRun.set(row.seq, row.executed ? row : earlier);
    if (row.executed && earlier && !invitesResend(earlier, transcript)) return earlier;
  }
  return undefined;
}
