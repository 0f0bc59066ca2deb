import type { Basis, FindingCode, Severity, Transport } from "../core/codes.ts";
import type { DriverHello, Plan, StepReport } from "../driver/plan.ts";
import type { Case, Observation, Run } from "../worker/types.ts";
import type { AgentEvidence } from "./agent/types.ts";

export * from "../core/codes.ts";
export type * from "./agent/types.ts";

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

/** One defect with all the cases that showed it. The first of them gave the evidence. */
export interface FindingGroup extends Finding {
  cases: string[];
}

/** What could be seen of the client from its own side. */
export type ClientEvidence =
  | { kind: "driver"; hello: DriverHello; plan: Plan; steps: StepReport[]; exit: number | null }
  | CommandEvidence
  | AgentEvidence
  /** Of a command that cannot be read: its calls in the control case, or null if that was skipped. */
  | { kind: "none"; usualCalls?: number | null };

/** A plain command that exited with 0 in the control case. */
export interface CommandEvidence {
  kind: "command";
  /** Null if it was stopped at its time limit. */
  exit: number | null;
  durationMs?: number;
  /** What its last line reported, if that is a JSON object with an `outcome`. */
  outcome?: string | null;
  /** Given only if the markers of the control case showed up in its output there. */
  output?: string;
  /** How many calls it makes, and what it prints, when nothing is wrong. */
  control?: { calls: number; outcome?: string | null; output?: string };
}

export interface Evidence {
  /** Absent for a user's own script. */
  case?: Case;
  run: Run;
  /** All of the run's, oldest first. */
  rows: Observation[];
  client: ClientEvidence;
  /** By default stdio if a process was started. */
  transport?: Transport;
  /** Whether a stdio process outlived the client's own, if that was looked at. */
  leftRunning?: boolean;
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
