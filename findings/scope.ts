/** Whether a case applies to a client, and if it does, why the client did not reach it. */

import { type Need, signsIn, type Transport } from "../core/codes.ts";
import type { Case } from "../worker/types.ts";
import type { Seen } from "./check.ts";
import { DOING } from "./failure.ts";
import { isListen, isMessage, type Row, revisionOf } from "./rows.ts";
import { quoted } from "./words.ts";

const undeclared =
  (capability: string) =>
  ({ run }: Seen) =>
    run.facts.calls > 0 && `The client did not declare ${capability}.`;

/** Of a client that did not reach the case: why it never could, if the record shows that. */
const LACKS: Record<Need, (seen: Seen) => string | false> = {
  signIn: ({ rows, driver }) =>
    !driver &&
    !rows.some(({ phase }) => phase === "auth") &&
    "The client does not begin OAuth after a 401.",
  listResources: ({ run, driver }) =>
    driver
      ? !driver.members.includes("listResources") && "The driver has no listResources."
      : run.facts.calls > 0 && "The client does not list resources.",
  listening: ({ run, rows }) =>
    run.facts.calls > 0 && !rows.some(isListen) && "The client opens no listening stream.",
  progress: ({ run }) => run.facts.calls > 0 && "The client sends no progress token.",
  elicitation: undeclared("this mode of elicitation"),
  roots: undeclared("roots"),
  sampling: undeclared("sampling"),
  discover: ({ rows }) =>
    !rows.some(({ method }) => method === "server/discover") &&
    "The client does not send server/discover.",
  tasks: ({ run }) =>
    run.facts.calls > 0 &&
    (run.script.server?.upstream
      ? "The calls of an upstream do not become tasks."
      : "The client does not ask for tasks."),
  clientId: () =>
    "The client did not sign in with the plan's clientId. Give it that, if it can take one.",
  sse: ({ rows }) =>
    !fellBack(rows) && "The client does not fall back to HTTP+SSE, which it need not.",
};

/**
 * A client of Streamable HTTP may open its listening stream first of all, which is a GET too. It
 * names its revision there, or goes on posting to the run's URL.
 */
function fellBack(rows: Row[]): boolean {
  if (rows.some((row) => isMessage(row) && row.status !== 405)) return true;
  const last = rows.at(-1);
  return last !== undefined && isListen(last) && !("mcp-protocol-version" in last.headers);
}

/** What rules a case out before its client has been started. */
export function whyNotTried(
  // An older server's cases name no transports.
  { transports = ["http"], stdio, needs }: Case,
  transport: Transport,
  isAgent: boolean,
): string | undefined {
  if (!transports.includes(transport))
    return transport === "stdio"
      ? (stdio?.summary ?? "The server has no stdio.")
      : "It is for stdio: add --transport stdio.";
  if (isAgent && needs === "listResources") return "The stand-in model lists no resources.";
  // An agent that began to sign in might open the user's browser.
  return isAgent && signsIn(needs)
    ? "An agent cannot sign in with nobody at a browser."
    : undefined;
}

export function whyNotApplicable(subject: Case, seen: Seen): string | undefined {
  const { legality, needs } = subject;
  const untried = whyNotTried(subject, seen.transport, seen.agent !== undefined);
  if (untried) return untried;
  // A driver that cannot sign in would meet every expectation that it is to stop.
  if (signsIn(needs) && seen.driver?.members.includes("signIn") === false) {
    return "The driver has no signIn.";
  }
  const revision = revisionOf(seen.rows);
  if (revision && !(revision in legality)) {
    return `The client speaks ${revision}, and the case is for ${Object.keys(legality).join(", ")}.`;
  }
  // Any GET reaches a case of HTTP+SSE, so that says nothing.
  if (!needs || (seen.run.reached && needs !== "sse") || seen.rows.length === 0) return undefined;
  return LACKS[needs](seen) || undefined;
}

export function whyNotReached({ rows, driver, command }: Seen): string {
  if (rows.length === 0) return "No request arrived.";
  for (const { planned, reports } of driver?.steps ?? []) {
    const failed = reports.find(({ outcome }) => outcome !== "success");
    if (failed)
      return `${DOING[planned.do]} failed before the fault came: ${quoted(failed.error ?? failed.outcome)}.`;
  }
  const exit = (driver ?? command)?.exit;
  if (exit === null) return "The client was stopped at its time limit before the fault came.";
  if (exit) return `The command exited with ${exit} before the fault came.`;
  return "The client never sent the request that meets the fault.";
}
