/** What `--json` writes, and every other report is drawn from. */

import type { Severity, Status, Transport } from "../../core/codes.ts";
import { type Finding, type FindingGroup, groupFindings } from "../../findings/finding.ts";
import type { CaseResult, ClientResult } from "../attempt/result.ts";
import type { Stop } from "../attempt/stop.ts";
import type { Sighting } from "./elsewhere.ts";

export interface FindingContext {
  /** With its version, if that is known, and its transport. */
  software: string;
  /** What the server did. */
  fault: string;
  /** What a correct client does. */
  expected: string;
  /** How each step that the application asked for ended. */
  steps: string[];
}

export interface ReportedFinding extends FindingGroup {
  rerun: string;
  /** In a sweep: what makes it a bug report by itself. It is of the first of the cases. */
  context?: FindingContext | undefined;
  /** In a sweep: the published clients that have it too. */
  knownIn?: Sighting[];
  /** With a baseline: whether any of its cases shows it for the first time. */
  new?: boolean | undefined;
}

export interface ReportedCase extends CaseResult {
  rerun: string;
}

/** Each of these changes an agent's results. */
export interface AgentFacts {
  name?: string;
  version?: string | undefined;
  api?: string;
  model?: string | undefined;
}

export type GatewayFacts = Pick<AgentFacts, "name" | "version">;

/** What a case does now, and never did in the baseline. */
export interface Change extends Partial<Pick<Finding, "cause" | "severity">> {
  id: string;
  /** It has a new finding, it had a verdict and now has none, or its client acts otherwise. */
  kind: "finding" | "unjudged" | "conduct";
  change: string;
}

export interface Comparison {
  /** How many cases were compared. */
  compared: number;
  /** The ids of the cases that the file lacks. */
  absent: string[];
  /** The ids of those that it has with other parameters, or another script. */
  altered: string[];
  /** False if the file is from before there were findings. */
  hasFindings: boolean;
  /** Worst first. */
  changes: Change[];
  /** The findings that a case had then and has no more, each named by its cause. */
  gone: { id: string; title: string }[];
  /** The file, if it was written anew. */
  written?: string;
}

export interface Report {
  version: string;
  /** The client's command. */
  command: string;
  transport: Transport;
  /** Of a client that asked the stand-in model. */
  agent?: AgentFacts | undefined;
  gateway?: GatewayFacts | undefined;
  library?: ClientResult["library"];
  startedAt: string;
  durationMs: number;
  stopped?: Stop | undefined;
  notes: string[];
  /** Worst first. */
  findings: ReportedFinding[];
  /** How many cases have each status. */
  totals: Record<Status, number>;
  baseline?: Comparison | undefined;
  failOn?: Severity | undefined;
  /** With `--fail-on` or `--baseline`: the ids of the cases that make the sweep exit 1. */
  failing?: string[] | undefined;
  notRun: string[];
  cases: ReportedCase[];
}

export const reportedFindings = (
  cases: Pick<ReportedCase, "id" | "findings" | "rerun">[],
): ReportedFinding[] =>
  groupFindings(cases).map((group) => ({
    ...group,
    rerun: cases.find(({ id }) => id === group.cases[0])?.rerun ?? "",
  }));
