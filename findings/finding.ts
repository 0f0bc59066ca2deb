/** What the judge gives back. */

import {
  BASES,
  type Basis,
  FINDING_CODES,
  type FindingCode,
  SEVERITIES,
  type Severity,
  type Status,
} from "../core/codes.ts";

/** A defect of the client, as one case showed it. */
export interface Finding {
  code: FindingCode;
  severity: Severity;
  basis: Basis;
  /** A stable id of the defect. Findings of different cases that share it are one group. */
  cause: string;
  title: string;
  /** What was seen. */
  evidence: string;
  why: string;
  remedy: string;
  /** The URL of the clause. It is empty for our advice, which no clause demands. */
  spec: string;
  /** The file of the careful client that fixes it, as a path in the package. */
  repair?: string;
  /** The server broke the specification, so this only advises the client to be more tolerant. */
  tolerance?: true;
  /** The requests and responses that show it. The command line adds them, if it ran the server. */
  wire?: string;
}

/** One defect with all the cases that showed it. The first of them gave the evidence. */
export interface FindingGroup extends Finding {
  cases: string[];
}

/** What one attempt at a case shows. */
export interface Judgement {
  applicable: boolean;
  reached: boolean;
  /** Why it does not apply, was not reached, or cannot be called clean as a whole. */
  reason?: string | undefined;
  findings: Finding[];
  /** The kinds of defect that this evidence can neither show nor rule out, each with the reason. */
  unjudged: { code: FindingCode; reason: string }[];
}

export function statusOf({ findings, applicable, reached, unjudged, reason }: Judgement): Status {
  if (findings.length > 0) return "findings";
  if (!applicable) return "inapplicable";
  if (!reached) return "unreached";
  return unjudged.length > 0 || reason !== undefined ? "unjudged" : "clean";
}

export const isVerdict = (status: Status | undefined): boolean =>
  status === "clean" || status === "findings";

export const isAsSevere = (severity: Severity, floor: Severity): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);

export const worstFirst = (a: Finding, b: Finding): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
  Number(a.tolerance ?? false) - Number(b.tolerance ?? false) ||
  BASES.indexOf(a.basis) - BASES.indexOf(b.basis) ||
  FINDING_CODES.indexOf(a.code) - FINDING_CODES.indexOf(b.code);

/** One group for each cause, worst first, in the words of the case that shows it at its worst. */
export function groupFindings(cases: { id: string; findings: Finding[] }[]): FindingGroup[] {
  const all = cases.flatMap(({ id, findings }) => findings.map((finding) => ({ id, finding })));
  const groups = new Map<string, FindingGroup>();
  for (const { id, finding } of all.sort((a, b) => worstFirst(a.finding, b.finding))) {
    const group = groups.get(finding.cause) ?? { ...finding, cases: [] };
    if (!group.cases.includes(id)) group.cases.push(id);
    groups.set(finding.cause, group);
  }
  return [...groups.values()];
}
