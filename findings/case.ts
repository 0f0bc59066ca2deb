/** A case as the judge reads it, and the expectations that it lists. */

import { type ByRevision, clauses, clauseUrl, inRevision } from "../core/clauses.ts";
import type { Basis, FindingCode, Legality, Need, Transport } from "../core/codes.ts";
import { DEFAULT_STEPS, LINGER_MS, type Plan, type PlanStep, planOf } from "../core/plan.ts";
import { REVISIONS, type Revision } from "../core/revisions.ts";
import { EXPECTATIONS, type ExpectationName } from "./expectations/index.ts";

type ForEachRevision<T> = Partial<Record<Revision, T>>;

/** An expectation as a scenario or a script writes it. */
export interface WrittenExpectation {
  rule: ExpectationName;
  /** What the client meets, as it reads in the finding's title. */
  about?: string | undefined;
  /** The id of the finding. Cases that share it share a finding, and baselines hold it. */
  cause?: string | undefined;
  /** The text, tool or method that the expectation speaks of. */
  value?: string | undefined;
  /** What to do, where the case knows better than the expectation. */
  remedy?: string | undefined;
  /** "none" where a revision leaves the client free. */
  basis?: ByRevision<Basis | "none">;
  clause?: ByRevision<string>;
}

export type Expects = (ExpectationName | WrittenExpectation)[];

/** An expectation as the API serves it. It holds in the revisions that `basis` has. */
export interface ListedExpectation extends Omit<WrittenExpectation, "basis" | "clause"> {
  code: FindingCode;
  basis: ForEachRevision<Basis>;
  /** The clause of each `must` and `should`. */
  specs: ForEachRevision<string>;
}

export interface Case {
  plan: Plan;
  expectations: ListedExpectation[];
  /** This and the rest are absent for a user's script. */
  summary?: string;
  legality?: ForEachRevision<Legality>;
  needs?: Need | undefined;
  transports?: Transport[];
  stdio?: { summary: string; legality: ForEachRevision<Legality>; waives: ExpectationName[] };
  /** It is the healthy case of a family. */
  isControl?: boolean | undefined;
  listedOnly?: boolean | undefined;
  mayFail?: string | undefined;
  heavy?: boolean | undefined;
}

export function spellOut(
  written: Expects[number],
  revisions: readonly Revision[],
  clauseOfCase: ByRevision<string> = clauses.calling,
): ListedExpectation {
  const given: WrittenExpectation = typeof written === "string" ? { rule: written } : written;
  const usual = EXPECTATIONS[given.rule];
  const { basis = usual.basis ?? "advice", clause = usual.clause ?? clauseOfCase, ...rest } = given;
  const listed: ListedExpectation = { ...rest, code: usual.code, basis: {}, specs: {} };
  for (const revision of revisions) {
    const level = inRevision(basis, revision);
    if (level !== "none") listed.basis[revision] = level;
    if (level === "must" || level === "should")
      listed.specs[revision] = clauseUrl(clause, revision);
  }
  return listed;
}

/** The most thorough steps that any of these expectations needs. */
export const stepsFor = (expectations: ListedExpectation[]): PlanStep[] | undefined =>
  expectations
    .map(({ rule }) => EXPECTATIONS[rule].steps)
    .filter((steps) => steps !== undefined)
    .sort((a, b) => b.length - a.length)[0];

export const watchesClose = (expectations: ListedExpectation[]): boolean =>
  expectations.some(({ rule }) => EXPECTATIONS[rule].needs.includes("close"));

/** With no `expects`, a script is held to all that needs no knowledge of its fault. */
export function caseOfScript(expects: Expects = []): Case {
  const expectations = expects.map((written) => spellOut(written, REVISIONS));
  const lingers = expects.length === 0 || watchesClose(expectations);
  const steps = stepsFor(expectations) ?? DEFAULT_STEPS;
  return { plan: planOf(steps, { lingerMs: lingers ? LINGER_MS : 0 }), expectations };
}
