import type { DriverHello, Plan, StepReport } from "../driver/plan.ts";
import type { Case, Observation, Run } from "../worker/types.ts";

export const FINDING_CODES = [
  "false_success",
  "lost_content",
  "lost_tools",
  "repeated_execution",
  "unsafe",
  "no_recovery",
  "hang",
  "crash",
  "loop",
  "ignored_wait",
  "rejects_legal",
  "leak",
  "vague_error",
  "mistake",
] as const;

/** Worst first. High is wrong data or effects that nobody is told of, or a client that stays dead. */
export const SEVERITIES = ["high", "medium", "low"] as const;

export type FindingCode = (typeof FINDING_CODES)[number];
export type Severity = (typeof SEVERITIES)[number];
/** The specification's MUST, its SHOULD, or Misfire's own advice. */
export type Basis = "must" | "should" | "advice";

/** A defect of the client, as one case showed it. */
export interface Finding {
  code: FindingCode;
  severity: Severity;
  basis: Basis;
  /** A stable id of the defect. Findings of different cases that share it are one group. */
  cause: string;
  title: string;
  /** A sentence with what was seen. */
  evidence: string;
  why: string;
  remedy: string;
  /** The URL of the clause. */
  spec: string;
  /** The file of the careful client that mends it, as a path in the package. */
  repair?: string;
}

/** What could be seen of the client from its own side. */
export type ClientEvidence =
  | { kind: "driver"; hello: DriverHello; plan: Plan; steps: StepReport[]; exit: number | null }
  /** `output` is given only if the markers of the control case showed up in that of the command. */
  | { kind: "command"; exit: number | null; output?: string }
  | { kind: "none" };

export interface Evidence {
  /** Absent for a user's own script. */
  case?: Case;
  run: Run;
  /** Oldest first. */
  rows: Observation[];
  client: ClientEvidence;
}

/** What one attempt at a case shows. Only a case that applies and was reached can be clean. */
export interface Judgement {
  applicable: boolean;
  reached: boolean;
  /** Why it does not apply, or was not reached. */
  reason?: string;
  findings: Finding[];
  /** The kinds of defect that the case can show and this evidence cannot, each with how to supply it. */
  unjudged: { code: FindingCode; reason: string }[];
}
