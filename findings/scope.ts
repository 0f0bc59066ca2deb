/** Whether a case applies to a client, and if it does, why the client did not reach it. */

import { type Need, signsIn, type Transport } from "../core/codes.ts";
import { KNOWN_CLIENT_ID } from "../core/oauth-identities.ts";
import type { Case } from "./case.ts";
import { describeFailure } from "./failure.ts";
import { isListen, isMessage, type Row, revisionOf } from "./rows.ts";
import { hasFailed, type Transcript } from "./transcript.ts";

const undeclared =
  (capability: string) =>
  ({ run }: Transcript) =>
    run.facts.calls > 0 && `The client did not declare ${capability}.`;

const onlyCalls =
  (what: string) =>
  ({ run, steps }: Transcript) =>
    run.facts.reads === 0 && steps.every((it) => it.do === "call") && `The client ${what}.`;

const sent = (rows: Row[], wanted: string) => rows.some(({ method }) => method === wanted);

const foundMetadata = (rows: Row[]) =>
  rows.some(({ method, outcome }) => method === "oauth/server_metadata" && outcome === "result");

/** It was asked to sign in, and neither had a client id nor registered for one. */
export const lacksClientId = ({ rows, run, signsInAlone }: Transcript): boolean =>
  signsInAlone && run.facts.authorizations === 0 && !sent(rows, "oauth/register");

/** Of a client that did not reach the case: why it never could, if the record shows that. */
const LACKS: Record<Need, (transcript: Transcript) => string | false> = {
  signIn({ rows, signsInAlone }) {
    if (!signsInAlone && !rows.some(({ phase }) => phase === "auth"))
      return "The client does not begin OAuth after a 401.";
    return (
      foundMetadata(rows) &&
      !sent(rows, "oauth/register") &&
      !sent(rows, "oauth/authorize") &&
      `The client has no OAuth client id, and does not register for one. Give it the id ${KNOWN_CLIENT_ID}, or any HTTPS URL as its metadata document.`
    );
  },
  registration: ({ rows }) =>
    !sent(rows, "oauth/register") &&
    "The client does not register itself with OAuth, which is optional.",
  listResources: ({ run }) => run.facts.calls > 0 && "The client does not list resources.",
  listPrompts: ({ run }) => run.facts.calls > 0 && "The client does not list prompts.",
  readResource: onlyCalls("reads no resource"),
  getPrompt: onlyCalls("gets no prompt"),
  instructions: () => false,
  listening: ({ run, rows }) =>
    run.facts.calls > 0 && !rows.some(isListen) && "The client opens no listening stream.",
  progress: ({ run, notified }) =>
    run.facts.calls > 0 && !notified && "The client sends no progress token.",
  healthyServer: () => false,
  elicitation: undeclared("this mode of elicitation"),
  roots: undeclared("roots"),
  sampling: undeclared("sampling"),
  discover: ({ rows }) =>
    !sent(rows, "server/discover") && "The client does not send server/discover.",
  tasks: ({ run }) =>
    run.facts.calls > 0 &&
    (run.script.server?.upstream
      ? "The calls of an upstream do not become tasks."
      : "The client does not ask for tasks."),
  clientId: () =>
    "The client did not sign in with the plan's clientId. Give it that, if it can take one.",
  clientMetadataUrl: () =>
    "The client did not sign in with a URL as its client id. Give it the plan's clientMetadataUrl, if it can take one.",
  sse: ({ rows }) =>
    !fellBack(rows) && "The client does not fall back to HTTP+SSE, which is optional.",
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
  { transports, stdio, needs }: Case,
  { transport, lacks }: { transport: Transport; lacks: Transcript["lacks"] },
): string | undefined {
  if (transports?.includes(transport) === false)
    return transport === "stdio" ? stdio?.summary : "It is for stdio: add --transport stdio.";
  // A client that cannot sign in would meet every expectation that it is to stop.
  return needs && lacks[signsIn(needs) ? "signIn" : needs];
}

export function whyNotApplicable(subject: Case, transcript: Transcript): string | undefined {
  const { legality, needs } = subject;
  const { run, rows } = transcript;
  const untried = whyNotTried(subject, transcript);
  if (untried) return untried;
  const revision = revisionOf(rows);
  if (revision && legality && !(revision in legality))
    return `The client speaks ${revision}, and the case is for ${Object.keys(legality).join(", ")}.`;
  // Any GET reaches a case of HTTP+SSE, so that says nothing.
  if (!needs || (run.reached && needs !== "sse") || rows.length === 0) return undefined;
  return LACKS[needs](transcript) || undefined;
}

/** A runtime that is still loading, as a JVM does, can use up its timeout with no stall to be seen. */
export const wasSlowToStart = ({ steps }: Transcript): boolean =>
  steps.find(hasFailed)?.timedOut === true;

export function whyNotReached(transcript: Transcript): string {
  const { run, rows, steps, crash, unfinished } = transcript;
  if (wasSlowToStart(transcript) && !crash)
    return "The client timed out before it met the fault, which a slow machine can explain. Run the case again, alone.";
  if (rows.length === 0) return "No request arrived.";
  const failed = steps.find(hasFailed);
  const early = failed ? [describeFailure(failed), failed.account].filter(Boolean).join(" ") : "";
  const cause = crash?.evidence || early || unfinished;
  if (cause) return `The client did not get as far as the fault. ${cause}`;
  const awaited = run.script.rules?.map(({ when }) => when?.method);
  const unsent = awaited?.find((method) => typeof method === "string" && !sent(rows, method));
  return `The client never sent the request that meets the fault${unsent ? `, ${unsent}` : ""}.`;
}
