import {
  type FindingGroup,
  groupFindings,
  isAsSevere,
  type Severity,
  type Transport,
} from "../../findings/index.ts";
import { type AgentFacts, describeAgent } from "../agents/subject.ts";
import type { Baseline, Comparison } from "../sweep/baseline.ts";
import type { Reruns } from "../sweep/rerun.ts";
import type { CaseResult, Status } from "../sweep/result.ts";
import type { Stop, SweepResult } from "../sweep/run.ts";
import { version } from "../version.ts";

export interface ReportedFinding extends FindingGroup {
  rerun: string;
  /** With a baseline: whether any of its cases shows it for the first time. */
  new?: boolean;
}

export interface ReportedCase extends CaseResult {
  rerun: string;
}

/** What `--json` writes, and every other report is drawn from. */
export interface Report {
  version: string;
  /** The client's command. */
  command: string;
  transport: Transport;
  /** Of a client that asked the stand-in model. */
  agent?: AgentFacts;
  startedAt: string;
  durationMs: number;
  stopped?: Stop;
  notes: string[];
  /** Worst first. */
  findings: ReportedFinding[];
  /** How many cases have each status. */
  totals: Record<Status, number>;
  baseline?: Comparison;
  failOn?: Severity;
  /** With `--fail-on` or `--baseline`: the ids of the cases that make the sweep exit 1. */
  failing?: string[];
  notRun: string[];
  cases: ReportedCase[];
}

interface Context {
  reruns: Reruns;
  transport?: Transport;
  agent?: AgentFacts;
  startedAt: Date;
  baseline: Baseline | undefined;
  failOn: Severity | undefined;
}

export function buildReport(sweep: SweepResult, context: Context): Report {
  const { reruns, startedAt, baseline, failOn, transport = "http" } = context;
  const cases = sweep.cases.map((result) => ({ ...result, rerun: reruns.of(result) }));
  const count = (wanted: Status) => cases.filter(({ status }) => status === wanted).length;
  // A client that failed the control case has done nothing that could be compared.
  const comparison = sweep.stopped?.cause === "control" ? undefined : baseline?.compare(cases);
  const agent = context.agent && {
    ...context.agent,
    ...cases.find(({ client }) => client.asked)?.client.asked,
  };
  return {
    version,
    command: reruns.client,
    transport,
    agent,
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    stopped: sweep.stopped,
    notes: [
      ...(transport === "stdio" ? ["The client was swept over stdio."] : []),
      ...(agent ? [describeAgent(agent)] : []),
      ...sweep.notes,
    ],
    findings: groupFindings(cases).map((group) => {
      const own = group.cases.flatMap((id) => cases.find((each) => each.id === id) ?? []);
      const isNew = baseline && own.some((each) => baseline.isNew(each, group.cause));
      return { ...group, rerun: own[0]?.rerun ?? "", new: isNew };
    }),
    totals: {
      findings: count("findings"),
      clean: count("clean"),
      unjudged: count("unjudged"),
      unreached: count("unreached"),
      inapplicable: count("inapplicable"),
    },
    baseline: comparison,
    failOn,
    failing: failOn
      ? cases.filter((each) => reaches(each, failOn, baseline)).map(({ id }) => id)
      : comparison && [...new Set(comparison.changes.map(({ id }) => id))],
    notRun: sweep.notRun,
    cases,
  };
}

const reaches = (result: CaseResult, failOn: Severity, baseline: Baseline | undefined) =>
  result.findings.some(
    ({ severity, cause }) =>
      isAsSevere(severity, failOn) && (baseline?.isNew(result, cause) ?? true),
  );

/** A gateway that a case wedged has given an answer, though cases may be left. */
export function exitCodeOf({ stopped, failing = [], notRun }: Report): 0 | 1 | 2 {
  if (stopped && stopped.cause !== "no_recovery") return 2;
  if (failing.length > 0) return 1;
  return notRun.length > 0 ? 2 : 0;
}
