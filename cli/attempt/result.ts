/** The result of a case, which every report is drawn from. It is small, and holds no tool's result. */

import { STATUSES, type Status } from "../../core/codes.ts";
import { groupBy } from "../../core/group.ts";
import type { Hello } from "../../driver/protocol.ts";
import { type Judgement, statusOf } from "../../findings/finding.ts";
import type { Step } from "../../findings/transcript.ts";
import type { Case, Facts, Observation } from "../../worker/types.ts";
import { clip } from "../terminal.ts";

/** Of a client in a loop, the start and the end say all that the middle would. */
const FIRST_ROWS = 50;
const LAST_ROWS = 10;
const MAX_ERROR_CHARACTERS = 500;

/** What a report says of a case, whatever the client did. */
export interface CaseFacts
  extends Pick<Case, "id" | "params" | "summary" | "correctClient" | "spec"> {
  scenario: string;
  /** Of a user's own case. The digest tells a baseline that the script has changed. */
  script?: { file: string; digest: string };
}

export interface StepSummary extends Pick<Step, "do" | "outcome" | "error"> {
  tool?: string | undefined;
  /** In milliseconds since 1970. */
  startedAt: number;
  durationMs: number;
  /** How many names a list gave. */
  listed?: number | undefined;
  /** Of an agent's call: the start of what the model was told. */
  told?: string | undefined;
}

/** What can be seen of a client from outside its process. */
export interface ClientResult {
  /** Null if it was killed at the timeout. */
  exit: number | null;
  durationMs: number;
  /** From a command's last line of output, if that is a JSON object with an `outcome`. */
  outcome: string | null;
  /** That whole object, if it is small. */
  output?: Record<string, unknown> | undefined;
  /** The line that says most there, if it failed. */
  stderr?: string | undefined;
  /** Of a client that followed a plan. */
  steps?: StepSummary[];
  /** Of a driver that names it. */
  library?: Hello["library"] | undefined;
  /** Of an agent: the end of all that it printed, and what it asked for. */
  printed?: string;
  asked?: { api: string; model?: string | undefined } | undefined;
}

/** What both ends saw of one run of a client. */
export interface AttemptSummary {
  runId: string;
  reached: boolean;
  client: ClientResult;
  facts: Facts;
  story: string[];
  rateLimited?: true;
}

export type Row = ReturnType<typeof toRow>;

export interface AttemptResult extends AttemptSummary, Judgement {
  status: Status;
  /** How another attempt at the case differed from this one. */
  notes?: string[];
  /** Of a mix: the values that the client was not given. */
  leftOut?: string[];
  /** It is that of the case's legacy form, where a client of both eras did worse. */
  era?: "legacy";
  /** The run's requests, oldest first. */
  rows: Row[];
  /** How many were left out of the middle of `rows`. */
  rowsOmitted?: number;
}

/**
 * A case with its first attempt spelled out, and all of them if there were several. Its `status`,
 * `reason`, `findings` and `unjudged` speak for all.
 */
export interface CaseResult extends CaseFacts, AttemptResult {
  attempts?: AttemptResult[];
}

export const attemptsOf = <T>(result: T & { attempts?: T[] | undefined }): T[] =>
  result.attempts ?? [result];

/** For a message that says why a program failed. */
export const describePrinted = (printed: string | undefined): string =>
  printed ? `It printed:\n${printed}` : "It printed nothing.";

export const summarizeSteps = (steps: Step[]): StepSummary[] =>
  steps.map(({ call, outcome, start, end, tools, result, error, ...step }) => ({
    do: step.do,
    tool: call?.tool,
    outcome,
    startedAt: start,
    durationMs: end - start,
    listed: step.do.startsWith("list") ? (tools ?? Object(result)).length : undefined,
    error: error && clip(error, MAX_ERROR_CHARACTERS),
  }));

export function attemptResult(
  summary: AttemptSummary,
  judgement: Judgement,
  record: Observation[] = [],
): AttemptResult {
  const rowsOmitted = Math.max(0, record.length - FIRST_ROWS - LAST_ROWS);
  return {
    status: statusOf(judgement),
    ...summary,
    ...judgement,
    // Baselines compare this, so it stays what the server said.
    reached: summary.reached,
    rows: record.toSpliced(FIRST_ROWS, rowsOmitted).map(toRow),
    ...(rowsOmitted > 0 && { rowsOmitted }),
  };
}

/** Reports get shared, so a row leaves out who sent it, and its headers. */
function toRow(observation: Observation) {
  const { id, runId, email, caller, scenario, headers, params, category, markers, ...row } =
    observation;
  return row;
}

export function caseResult(
  about: CaseFacts,
  attempts: [AttemptResult, ...AttemptResult[]],
): CaseResult {
  const [first] = attempts;
  const { status, reason } = tellingAttempt(attempts) ?? first;
  return {
    ...about,
    ...first,
    status,
    reason,
    applicable: attempts.some(({ applicable }) => applicable),
    findings: distinct(
      attempts.flatMap(({ findings }) => findings),
      ({ cause }) => cause,
    ),
    unjudged: distinct(
      attempts.flatMap(({ unjudged }) => unjudged),
      ({ code }) => code,
    ),
    ...(attempts.length > 1 && { attempts }),
  };
}

/** The attempt that gives a case its status. */
export const tellingAttempt = (attempts: AttemptResult[]): AttemptResult | undefined =>
  attempts.toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))[0];

const distinct = <T>(items: T[], keyOf: (item: T) => string): T[] =>
  [...groupBy(items, keyOf).values()].map(([first]) => first);
