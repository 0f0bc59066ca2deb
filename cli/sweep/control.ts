import {
  type ClientEvidence,
  type Finding,
  isMessage,
  showsMarkers,
  upstreamFailed,
} from "../../findings/index.ts";
import type { Observation } from "../../worker/types.ts";
import { whyAgentFailed } from "../agents/control.ts";
import type { Attempt, Sighting } from "./attempt.ts";

/** What the control case tells of a client: whether it works at all, and what can be seen of it. */

const UPSTREAM_GAVE_NONE = `It died, timed out or could not be reached: try "misfire call" with the same --upstream and --tool.`;
/** A client that gives up sooner than this has not waited for the upstream. */
const SLOW_MS = 1000;

/**
 * A plain command's exit code counts only if it exited 0 on the control case, and its output only
 * if the markers showed in it there.
 */
export function trusted(evidence: ClientEvidence, healthy: Sighting | undefined): ClientEvidence {
  if (evidence.kind !== "command") return evidence;
  if (healthy?.evidence.kind !== "command" || healthy.evidence.exit !== 0) {
    return { kind: "none", usualCalls: healthy?.run.facts.calls ?? null };
  }
  const { output, outcome } = healthy.evidence;
  const { calls } = healthy.run.facts;
  return showsMarkers(healthy.rows, output ?? "")
    ? { ...evidence, control: { calls, outcome, output } }
    : { ...evidence, output: undefined, control: { calls, outcome } };
}

const gotResult = (rows: Observation[]) =>
  rows.some(({ method, outcome }) => method === "tools/call" && outcome === "result");

/** A command that holds its result to an exact text would fail for the marker alone. */
export const mayRejectMarkers = ({ attempt: { client }, rows }: Sighting) =>
  !client.steps && gotResult(rows) && (client.exit ?? 0) !== 0;

/**
 * Why nothing could be learnt from this client, if that is so. A plain command may be odd and
 * still of use: it may only list, never end, or always exit 1. So it fails only if no request
 * arrived, or if both ends saw it fail.
 */
export function whyFailed(
  { attempt, run, rows, evidence, transport }: Sighting,
  findings: Finding[],
): string | undefined {
  const { client, facts, rateLimited } = attempt;
  if (rateLimited) return undefined;
  if (upstreamFailed({ run, rows })) return UPSTREAM_GAVE_NONE;
  if (transport === "stdio" && facts.processStarts === 0 && evidence.kind !== "agent") {
    const said = client.stderr ? ` The client said: ${client.stderr}` : "";
    return `It never started the server. Give it {command} or MCP_COMMAND, which a driver gets as \`command\`.${said}`;
  }
  if (evidence.kind === "agent") return whyAgentFailed(evidence, attempt);
  const failed = client.steps?.find(
    (step) => step.do !== "close" && !["success", "unsupported"].includes(step.outcome),
  );
  const quoted = failed?.error ?? client.stderr;
  const said = quoted ? ` The client said: ${quoted}` : "";

  if (facts.requests === 0) {
    return `No request arrived.${said || " Give the client its URL with {url} or MCP_URL."}`;
  }
  if (client.flaw) return `${client.flaw} docs/drivers.md gives the format.`;
  if (failed) return `Its "${failed.do}" step ended in ${failed.outcome}.${said}`;
  if (!gotResult(rows) && (client.steps || (client.exit ?? 0) !== 0)) {
    return `It got no result from a tool, and ${ending(attempt)}. ${lastRequest(rows)}${said}`;
  }
  // A driver that loses part of a healthy answer would seem to lose it in every case.
  const loss = findings.find(({ code }) => code === "lost_content" || code === "lost_tools");
  return loss && `${loss.evidence} A driver must pass on all that the application would get.`;
}

/** Of a control case that failed: why, if the upstream and not the client is the cause. */
export function whyUpstreamFailed({ run, rows }: Sighting): string | undefined {
  if (upstreamFailed({ run, rows })) return UPSTREAM_GAVE_NONE;
  if (!run.script.server?.upstream) return undefined;
  const isSlow = ({ outcome, durationMs }: Observation) =>
    outcome === "pending" || (outcome === "no_answer" && (durationMs ?? 0) >= SLOW_MS);
  const slow = rows.filter(isMessage).find(isSlow);
  return (
    slow &&
    `It had not answered ${slow.method} when the client gave up. A sweep's calls time out after a few seconds, so choose a --tool or an --arg that is answered within one.`
  );
}

/** What is odd about a plain command that passed, and what that costs. */
export function oddities({ attempt, rows }: Sighting): string[] {
  if (attempt.rateLimited || attempt.client.steps) return [];
  return [
    !gotResult(rows) &&
      `On a healthy server the command got no result from a tool, so it will reach few cases. ${lastRequest(rows)}`,
    attempt.client.exit !== 0 &&
      `On a healthy server the command ${ending(attempt)}, so only its requests are judged.`,
  ].filter((note) => note !== false);
}

/** Whether a later run of the control case went worse than the first, which passed. */
export const isWorse = (later: Sighting, first: Sighting) =>
  whyFailed(later, []) !== undefined ||
  (gotResult(first.rows) && !gotResult(later.rows) && !later.attempt.rateLimited);

const ending = ({ client: { exit } }: Attempt) =>
  exit === null ? "was killed at the timeout" : `exited ${exit}`;

function lastRequest(rows: Observation[]): string {
  const row = rows.findLast(isMessage) ?? rows.at(-1);
  if (!row) return "";
  const request = [row.method ?? row.httpMethod, row.name].filter(Boolean).join(" ");
  const answer = [row.status, row.outcome, row.errorCode].filter(Boolean).join(" ");
  return `Its last request, ${request}, got ${answer}.`;
}
