import { SEVERITIES, type Status } from "../../core/codes.ts";
import { type Finding, isVerdict, statusOf } from "../../findings/finding.ts";
import { stopsNothing } from "../attempt/controls.ts";
import type { AttemptSummary, CaseResult } from "../attempt/result.ts";
import { some } from "../terminal.ts";
import type { Report } from "./model.ts";

/** The sentences that the reports share. They are plain text, and some of it is a client's. */

export const STATUS_NAMES: Record<Status, string> = {
  findings: "Failed",
  unjudged: "Could not be judged",
  unreached: "Not reached",
  inapplicable: "Does not apply",
  clean: "Clean",
};

/** A remedy holds in any language, and its repair shows it in one. */
export const seeExample = (path: string): string => `See ${path} (an example in TypeScript)`;

/** With the repair's file, for a reader who may not have the package at hand. */
export const remedyOf = ({ remedy, repair }: Finding): string =>
  repair ? `${remedy} ${seeExample(`mcp-misfire/${repair}`)}.` : remedy;

/** The first few, and how many more there are. */
export function listSome(names: string[], shown: number): string {
  const more = names.length - shown;
  return more > 0 ? `${names.slice(0, shown).join(", ")} and ${more} more` : names.join(", ");
}

/** What a client did, in a few words and with no timing, so that like attempts read alike. */
function describeAttempt({ reached, client, facts, rateLimited }: AttemptSummary): string {
  const { retries, executions, honouredRetryAfter, cancelled, handshakesAfterFault } = facts;
  return [
    rateLimited && "RATE LIMITED",
    client.outcome,
    client.exit === null ? "killed at the timeout" : `exit ${client.exit}`,
    reached && some(executions, "execution"),
    facts.dueExecutions > 0 && `${facts.dueExecutions} still due`,
    retries > 0 && (retries === 1 ? "1 retry" : `${retries} retries`),
    honouredRetryAfter === false && "ignored Retry-After",
    cancelled && "cancelled",
    handshakesAfterFault > 0 && "reconnected",
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeConduct(result: CaseResult): string {
  if (!result.attempts) return describeAttempt(result);
  return [...Map.groupBy(result.attempts, describeAttempt)]
    .map(([text, alike]) => `${alike.length}× ${text}`)
    .join("; ");
}

/** Why a case does not apply, was not reached or could not be judged. */
export const reasonsOf = ({ reason, unjudged }: Pick<CaseResult, "reason" | "unjudged">) =>
  reason === undefined ? [...new Set(unjudged.map((each) => each.reason))] : [reason];

/** A case's findings, and what it could not tell, with the reason. */
export function describeStatus(result: CaseResult): string {
  const parts = result.findings.map(({ severity, title }) => `${title} (${severity})`);
  const status = besideFindings(result);
  if (!isVerdict(status)) parts.push(`${STATUS_NAMES[status]}: ${reasonsOf(result).join(" ")}`);
  const without = result.leftOut ? ` (left out: ${result.leftOut.join(", ")})` : "";
  return (parts.join("; ") || STATUS_NAMES.clean) + without;
}

export interface Gap {
  title: string;
  /** The most frequent first. */
  reasons: { reason: string; cases: string[] }[];
}

/** What a case would be with its findings fixed. One mistake in every case must not hide that. */
function besideFindings(result: CaseResult): Status {
  const { status, reached, findings } = result;
  // A finding that stops the client is itself the reason why the fault was not reached.
  if (status !== "findings" || (!reached && !findings.every(stopsNothing))) return status;
  return statusOf({ ...result, findings: [] });
}

/** What the sweep could not tell, by status and then by reason. */
export const gapsOf = ({ cases, totals }: Report): Gap[] =>
  (["unjudged", "unreached", "inapplicable"] as const).flatMap((status) => {
    const own = cases.filter((each) => besideFindings(each) === status);
    if (own.length === 0) return [];
    const pairs = own.flatMap((each) => reasonsOf(each).map((reason) => ({ reason, id: each.id })));
    const reasons = [...Map.groupBy(pairs, ({ reason }) => reason)]
      .map(([reason, alike]) => ({ reason, cases: alike.map(({ id }) => id) }))
      .sort((a, b) => b.cases.length - a.cases.length);
    const failed = own.length - totals[status];
    const count = failed > 0 ? `${own.length}, of which ${failed} also failed` : own.length;
    return { title: `${STATUS_NAMES[status]} (${count})`, reasons };
  });

export function describeFindings({ findings }: Pick<Report, "findings">): string {
  if (findings.length === 0) return "No findings";
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = findings.filter((each) => each.severity === severity);
    return length > 0 ? `${length} ${severity}` : [];
  });
  const noun = findings.length === 1 ? "finding" : "findings";
  if (counts.length === 1) return `${counts[0]} ${noun}`;
  return `${findings.length} ${noun}: ${counts.join(", ")}`;
}

/** In the fewest words, so that a full sweep's fit in 80 columns. */
export function describeTotals({ totals, notRun, cases }: Report): string {
  const counts = Object.entries({
    failed: totals.findings,
    clean: totals.clean,
    "not judged": totals.unjudged,
    "not reached": totals.unreached,
    [totals.inapplicable === 1 ? "does not apply" : "do not apply"]: totals.inapplicable,
    "not run": notRun.length,
  }).flatMap(([words, count]) => (count > 0 ? `${count} ${words}` : []));
  return `${some(cases.length + notRun.length, "case")}: ${counts.join(", ")}`;
}

/** What the comparison with a baseline came to, and its particulars. */
export function describeBaseline({ baseline, failOn }: Pick<Report, "baseline" | "failOn">) {
  if (!baseline) return undefined;
  const { compared, changes, gone, absent, altered, hasFindings, written } = baseline;
  const wrote = written ? `Wrote the baseline ${written}.` : "";
  if (written && compared === 0) return { headline: wrote, lines: [] };
  const passedOver = (ids: string[], why: string) =>
    ids.length > 0 &&
    `In ${some(ids.length, "case")} ${why}, only findings are compared: ${listSome(ids, 5)}.`;
  return {
    headline:
      `Compared ${some(compared, "case")} with the baseline: ${changes.length > 0 ? some(changes.length, "change") : "nothing is worse"}. ${wrote}`.trim(),
    lines: [
      ...changes.map(({ id, change }) => `${id}: ${change}`),
      ...gone.map(({ id, title }) => `${id}: finding gone: ${title}`),
      passedOver(altered, "whose parameters or script changed"),
      passedOver(absent, "that the baseline lacks"),
      !hasFindings &&
        !written &&
        `The baseline has no record of findings, so ${failOn ? "each counts as new" : "they were not compared"}. Write it again with --update-baseline.`,
    ].filter((line) => line !== false),
  };
}

/** Why the sweep exits 1, if it does. */
export function describeFailure({
  failOn,
  failing = [],
  baseline,
}: Pick<Report, "baseline" | "failOn" | "failing">): string | undefined {
  if (failing.length === 0) return undefined;
  const cases = some(failing.length, "case");
  const accept = "To accept that, add --update-baseline.";
  if (!failOn) return `Exit 1: ${cases} changed. ${accept}`;
  const finding = `finding that is ${failOn}${failOn === "high" ? "" : " or worse"}`;
  if (!baseline) return `Exit 1: ${cases} with a ${finding}.`;
  const lost = baseline.changes.some(({ kind }) => kind === "unjudged");
  return `Exit 1: ${cases} with a new ${finding}${lost ? ", or with a verdict before and none now" : ""}. ${accept}`;
}

export const NO_WIRE =
  "The requests and responses are captured only on a private server. To get them, sweep without --url, --data, --current and --upstream.";
