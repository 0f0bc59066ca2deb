import type { Finding, Judgement } from "../../findings/types.ts";
import type { Observation } from "../../worker/types.ts";
import type { Attempt } from "./attempt.ts";
import type { CaseFacts } from "./cases.ts";

/** Of a client in a loop, the start and the end say all that the middle would. */
const FIRST_ROWS = 50;
const LAST_ROWS = 10;

/** A case has the first of these that any of its attempts has. Only the last is a pass. */
export const STATUSES = ["findings", "unjudged", "unreached", "inapplicable", "clean"] as const;
export type Status = (typeof STATUSES)[number];

export type Row = ReturnType<typeof toRow>;

export interface JudgedAttempt extends Attempt, Judgement {
  status: Status;
  /** The run's requests, oldest first. */
  rows: Row[];
  /** How many were left out of the middle of `rows`. */
  rowsOmitted?: number;
}

/**
 * A case with its first attempt spelled out, and all of them if there were several. Its `status`,
 * `reason`, `findings` and `unjudged` speak for all.
 */
export interface CaseResult extends CaseFacts, JudgedAttempt {
  attempts?: JudgedAttempt[];
}

export const attemptsOf = <T>(result: T & { attempts?: T[] | undefined }): T[] =>
  result.attempts ?? [result];

export function judgedAttempt(
  attempt: Attempt,
  judgement: Judgement,
  record: Observation[],
): JudgedAttempt {
  const rowsOmitted = Math.max(0, record.length - FIRST_ROWS - LAST_ROWS);
  return {
    status: statusOf(judgement),
    ...attempt,
    ...judgement,
    // Baselines compare this, so it stays what the server said.
    reached: attempt.reached,
    rows: record.toSpliced(FIRST_ROWS, rowsOmitted).map(toRow),
    ...(rowsOmitted > 0 && { rowsOmitted }),
  };
}

export function statusOf({ findings, applicable, reached, unjudged, reason }: Judgement): Status {
  if (findings.length > 0) return "findings";
  if (!applicable) return "inapplicable";
  if (!reached) return "unreached";
  return unjudged.length > 0 || reason !== undefined ? "unjudged" : "clean";
}

/** Reports get shared, so a row leaves out who sent it, and its headers. */
function toRow(observation: Observation) {
  const { id, runId, email, caller, scenario, headers, params, category, markers, ...row } =
    observation;
  return row;
}

export function caseResult(about: CaseFacts, attempts: [JudgedAttempt, ...JudgedAttempt[]]) {
  const [first] = attempts;
  const { status, reason } = tellingAttempt(attempts) ?? first;
  return {
    ...about,
    ...first,
    status,
    reason,
    applicable: attempts.some(({ applicable }) => applicable),
    findings: distinct<Finding>(
      attempts.flatMap(({ findings }) => findings),
      ({ cause }) => cause,
    ),
    unjudged: distinct(
      attempts.flatMap(({ unjudged }) => unjudged),
      ({ code }) => code,
    ),
    ...(attempts.length > 1 && { attempts }),
  } satisfies CaseResult;
}

/** The attempt that gives a case its status. */
export const tellingAttempt = (attempts: JudgedAttempt[]) =>
  attempts.toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))[0];

const distinct = <T>(items: T[], keyOf: (item: T) => string): T[] =>
  [...Map.groupBy(items, keyOf).values()].flatMap((alike) => alike.slice(0, 1));
