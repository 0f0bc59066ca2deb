import type { Check, Defect, Seen } from "../check.ts";
import { MODERN } from "../clauses.ts";
import { given, isCall, type Row } from "../rows.ts";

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

export const runsOnce: Check = (seen) => {
  const { rows, driver, command } = seen;
  const bySeq = new Map(rows.map((row) => [row.seq, row]));
  const earlierRun = ({ retryOf }: Row): Row | undefined => {
    const earlier = bySeq.get(retryOf ?? -1);
    return !earlier || earlier.executed ? earlier : earlierRun(earlier);
  };
  const ran = rows.filter((row) => isCall(row) && row.executed);
  const unexcused = ran.filter((row) => !invitesResend(row, seen));
  const resent = ran.flatMap((row) => {
    const first = earlierRun(row);
    if (!first || !unexcused.includes(first)) return [];
    // A plan that calls a user's tool sends the same arguments in each of its steps.
    const together = driver?.steps.some(
      ({ calls }) => calls.includes(first) && calls.includes(row),
    );
    return together === false ? [] : [first];
  });

  // The application may make the same call again by itself, as it does on a healthy server.
  if (command?.control && ran.length <= command.control.calls) return undefined;
  const [first] = resent;
  if (first) {
    const ending = first.cancelled ? "was given up" : `got ${given(first)}`;
    return repeated(`The call ${ending}, and the client sent it again. The tool ran both times.`);
  }
  if (!driver || driver.exit === null) return undefined;
  const asked = driver.plan.steps.flatMap((step) => (step.do === "call" ? step.calls : [])).length;
  if (unexcused.length <= asked) return undefined;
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
