import { MODERN } from "../../core/clauses.ts";
import type { Check, Defect, Seen } from "../check.ts";
import { given, isCall, type Row } from "../rows.ts";
import type { TakenStep } from "../steps.ts";

/** These say that the call was not carried out, and how to get it carried out. */
const INVITATIONS = new Set([401, 403, 404, 429]);

/** Whether the client was right to send again the call that got this answer. */
function invitesResend(row: Row, { run, revision }: Seen): boolean {
  const { annotations } = run.script.server?.tools?.find(({ name }) => name === row.name) ?? {};
  if (annotations?.idempotentHint === true || annotations?.readOnlyHint === true) return true;
  const { status, outcome, faults, cancelled } = row;
  if (status !== null && (INVITATIONS.has(status) || (status >= 300 && status < 400))) return true;
  // 2026-07-28 has a client re-issue a request whose response stream broke.
  return revision === MODERN && (faults.includes("cut") || (outcome === "no_answer" && !cancelled));
}

/** Calls that a step makes together may be alike too, and a client may send them one by one. */
const ranTooOften = ({ planned, calls }: TakenStep): boolean =>
  calls.filter(({ executed }) => executed).length >
  (planned.do === "call" ? planned.calls.length : 0);

/** The first row whose tool ran, and ran again for a resend that nothing asked for. */
function ranAgain(seen: Seen): Row | undefined {
  const stepOf = new Map(
    seen.driver?.steps.flatMap((step) => step.calls.map((row) => [row, step])),
  );
  // For each row, the latest among it and those that it repeats whose tool ran.
  const lastRun = new Map<number | null, Row | undefined>();
  for (const row of seen.rows.filter(isCall)) {
    const earlier = lastRun.get(row.retryOf);
    lastRun.set(row.seq, row.executed ? row : earlier);
    if (!row.executed || !earlier || invitesResend(earlier, seen)) continue;
    // A plan that calls a user's tool sends the same arguments in each of its steps.
    const step = stepOf.get(row);
    if (step === stepOf.get(earlier) && (!step || ranTooOften(step))) return earlier;
  }
  return undefined;
}

export const runsOnce: Check = (seen) => {
  const { rows, driver, usualCalls } = seen;
  const ran = rows.filter((row) => isCall(row) && row.executed);
  // The application may make the same call again by itself, as it does on a healthy server.
  if (usualCalls && ran.length <= usualCalls) return undefined;
  const first = ranAgain(seen);
  if (first && usualCalls === null) {
    return {
      doubt: "The command may make this call twice on a healthy server too. Do not skip baseline.",
    };
  }
  if (first) {
    const ending = first.cancelled ? "was given up" : `got ${given(first)}`;
    return repeated(`The call ${ending}, and the client sent it again. The tool ran both times.`);
  }
  const { dueExecutions, inexact } = seen.run.facts;
  if (dueExecutions > 0)
    return {
      doubt: "A call is still open, and its tool may yet run. Wait for it, or shorten the delay.",
    };
  if (inexact.includes("repeatedExecutions"))
    return { doubt: "The run had more failures than the server keeps track of. Make fewer calls." };
  if (!driver || driver.exit === null) return undefined;
  const asked = driver.plan.steps.flatMap((step) => (step.do === "call" ? step.calls : [])).length;
  if (ran.filter((row) => !invitesResend(row, seen)).length <= asked) return undefined;
  return repeated(`The tool ran ${ran.length} times, where the plan has ${asked} calls.`);
};

const repeated = (evidence: string): Defect => ({
  cause: "resends_call",
  severity: "high",
  title: "Runs a call twice",
  evidence,
  why: "A lost or late answer does not mean that nothing ran: an order is placed twice, and nobody is told.",
  remedy:
    "Resend a call only if the server turned it away, its tool is idempotent or, on 2026-07-28, its stream broke. Otherwise report that it may have run.",
});
