import { BASES, FINDING_CODES, SEVERITIES, type Severity } from "../core/codes.ts";
import type { Finding, FindingGroup } from "./types.ts";

export const isAsSevere = (severity: Severity, floor: Severity): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);

export const worstFirst = (a: Finding, b: Finding): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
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
