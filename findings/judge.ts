import { MODERN, onStdio } from "../core/clauses.ts";
import { checkOfAgent } from "./agent/checks.ts";
import { reportsOfAgent, withCarriedMarkers } from "./agent/reports.ts";
import type { Defect, Seen } from "./check.ts";
import { CHECKS } from "./checks/index.ts";
import { worstFirst } from "./group.ts";
import { repairOf } from "./repairs.ts";
import { isListen, isProcessStart, type Row, revisionOf } from "./rows.ts";
import { ALWAYS, type Expectation, OF_AGENTS, OF_SCRIPTS, spellOut } from "./rules.ts";
import { whyNotApplicable, whyNotReached } from "./scope.ts";
import { takenSteps } from "./steps.ts";
import { withTaskEndings } from "./tasks.ts";
import type { Evidence, Finding, FindingCode, Judgement } from "./types.ts";

/** One defect shows in several ways. A finding with the key's code accounts for the others. */
const ACCOUNTS_FOR: Partial<Record<FindingCode, FindingCode[]>> = {
  crash: ["no_recovery", "hang", "rejects_legal", "lost_tools", "vague_error", "leak"],
  ignored_wait: ["loop"],
  loop: ["no_recovery", "hang", "rejects_legal", "lost_tools", "vague_error"],
  rejects_legal: ["no_recovery", "hang", "vague_error"],
  lost_tools: ["no_recovery", "hang", "rejects_legal"],
  hang: ["vague_error"],
};

export const notApplicable = (reason: string): Judgement => ({
  applicable: false,
  reached: false,
  reason,
  findings: [],
  unjudged: [],
});

export const UPSTREAM_FAILED =
  "The upstream died, timed out or could not be reached, so the client met more than the case. Mend that, and run it again.";

export const upstreamFailed = ({ run, rows }: Pick<Evidence, "run" | "rows">): boolean =>
  run.script.server?.upstream === true &&
  rows.some(({ outcome, status }) => outcome === "refused" && (status === 502 || status === 504));

/** Works out what one attempt at a case, or at a user's script, shows of the client. */
export function judge(evidence: Evidence): Judgement {
  const seen = read(evidence);
  const ruledOut = evidence.case && whyNotApplicable(evidence.case, seen);
  if (ruledOut) return notApplicable(ruledOut);

  const { reached } = seen.run;
  if (upstreamFailed(evidence))
    return { applicable: true, reached, reason: UPSTREAM_FAILED, findings: [], unjudged: [] };
  const findings = new Map<string, Finding>();
  const doubts = new Map<FindingCode, string>();
  for (const { expectation, listed } of expectationsOf(evidence, seen)) {
    const { rule, code, about, value } = expectation;
    const check = seen.agent ? checkOfAgent(rule, seen.agent) : CHECKS[rule];
    for (const verdict of [check(seen, { about, value, listed })].flat()) {
      if (!verdict) continue;
      if (!("doubt" in verdict)) {
        const finding = complete(verdict, expectation, seen);
        if (!findings.has(finding.cause)) findings.set(finding.cause, finding);
      } else if (reached && (listed || !evidence.case || verdict.amiss) && !doubts.has(code)) {
        doubts.set(code, verdict.doubt);
      }
    }
  }

  const found = new Set(Array.from(findings.values(), ({ code }) => code));
  const knockOn = new Set([...found].flatMap((code) => ACCOUNTS_FOR[code] ?? []));
  return {
    applicable: true,
    reached,
    ...(!reached && { reason: whyNotReached(seen) }),
    findings: [...findings.values()].filter(({ code }) => !knockOn.has(code)).sort(worstFirst),
    unjudged: [...doubts]
      .filter(([code]) => !found.has(code) && !knockOn.has(code))
      .map(([code, reason]) => ({ code, reason })),
  };
}

function read({ run, rows: all, client, leftRunning, ...evidence }: Evidence): Seen {
  const { transport = run.facts.processStarts > 0 ? "stdio" : "http" } = evidence;
  const failedStart = (row: Row) => isProcessStart(row) && row.outcome === "no_answer";
  const sent = all.filter((row) => row.phase !== "process" || failedStart(row));
  const rows = withTaskEndings(sent, client);
  const isStream = (row: Row) => run.script.server?.sse && isListen(row);
  const connections = all.filter((row) => isProcessStart(row) || isStream(row));
  const revision = revisionOf(rows) ?? MODERN;
  const seen = { run, rows, connections, transport, leftRunning, revision };
  if (client.kind === "none") return { ...seen, usualCalls: client.usualCalls };
  if (client.kind === "command")
    return { ...seen, command: client, usualCalls: client.control?.calls };
  const tasksAsk = Boolean(run.script.server?.tasks?.questions?.length);
  if (client.kind === "agent") {
    const { plan, exit } = client;
    const carried = withCarriedMarkers(rows, client);
    const steps = takenSteps(plan, reportsOfAgent(client, run, rows), carried);
    const driver = { plan, steps, rows: carried, tasksAsk, members: [], exit };
    return { ...seen, rows: carried, agent: client, driver };
  }
  const { plan, hello, exit } = client;
  const steps = takenSteps(plan, client.steps, rows);
  return {
    ...seen,
    driver: { plan, steps, rows, tasksAsk, members: hello.members, exit },
  };
}

/** The case's own, once it is reached, and those that every run is held to. */
function expectationsOf(evidence: Evidence, { run, revision, agent, transport }: Seen) {
  const waived = transport === "stdio" ? (evidence.case?.stdio.waives ?? []) : [];
  // A newer server may list a rule that this program does not have.
  const own = (run.reached ? (evidence.case?.expectations ?? []) : []).filter(
    ({ rule, basis }) => rule in CHECKS && basis[revision] && !waived.includes(rule),
  );
  const general = (evidence.case || !run.reached ? ALWAYS : OF_SCRIPTS)
    .concat(agent ? OF_AGENTS : [])
    .filter((rule) => !own.some((expectation) => expectation.rule === rule))
    .map((rule) => spellOut({ rule }, [revision]));
  return [
    ...own.map((expectation) => ({ expectation, listed: true })),
    ...general.map((expectation) => ({ expectation, listed: false })),
  ];
}

function complete(
  defect: Defect,
  expectation: Expectation,
  { revision, transport }: Seen,
): Finding {
  const repair = repairOf(defect.cause);
  const spec = defect.spec ?? expectation.specs[revision] ?? "";
  return {
    code: expectation.code,
    basis: expectation.basis[revision] ?? "advice",
    ...defect,
    spec: transport === "stdio" ? onStdio(spec) : spec,
    ...(expectation.remedy && { remedy: expectation.remedy }),
    ...(repair && { repair }),
  };
}
