import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { TRANSPORTS, type Transport } from "../../findings/types.ts";
import { UserError } from "../errors.ts";
import { InputFile } from "../files/input-file.ts";
import { flag, whole } from "../files/scalars.ts";
import type { CaseFacts } from "./cases.ts";
import { attemptsOf, type CaseResult } from "./result.ts";

const attemptSchema = z.object({
  reached: flag,
  client: z.object({ exit: whole(0).nullable(), outcome: z.string().nullable().default(null) }),
  facts: z.object({ executions: whole(0), honouredRetryAfter: flag.nullable().default(null) }),
});

const caseSchema = attemptSchema.extend({
  id: z.string(),
  params: z.record(z.string(), z.unknown()).optional(),
  script: z.object({ digest: z.string() }).optional(),
  /** A file from before there were findings has none. */
  findings: z.array(z.object({ cause: z.string(), title: z.string() })).optional(),
  attempts: z.array(attemptSchema).min(1).optional(),
});

const baselineSchema = z.object({
  transport: z.enum(TRANSPORTS).default("http"),
  cases: z.array(caseSchema, {
    error: 'Give a file that "misfire sweep --json" wrote, with its list of cases.',
  }),
});

type Behaviour = z.infer<typeof attemptSchema>;
type EarlierCase = z.infer<typeof caseSchema>;

export interface Comparison {
  /** How many cases were compared. */
  compared: number;
  /** The ids of the cases that the file lacks. */
  absent: string[];
  /** The ids of those that it has with other parameters, or another script. */
  altered: string[];
  /** False if the file is from before there were findings. */
  hasFindings: boolean;
  /** What a case does now and never did then. A new finding is one such thing. */
  changes: { id: string; change: string }[];
  /** The findings that a case had then and has no more. */
  gone: { id: string; title: string }[];
}

/** Timings are left out, and so are the counts that depend on them. */
const COMPARED: Record<string, (attempt: Behaviour) => unknown> = {
  reached: ({ reached }) => reached,
  exit: ({ client }) => client.exit,
  outcome: ({ client }) => client.outcome,
  executions: ({ facts }) => facts.executions,
  "ignored Retry-After": ({ facts }) => facts.honouredRetryAfter === false,
};

/** An earlier sweep's JSON. */
export class Baseline {
  readonly #path: string;
  readonly #cases: Map<string, EarlierCase>;

  constructor(path: string, transport: Transport = "http") {
    this.#path = path;
    const { cases, transport: earlier } = new InputFile(path).parse(baselineSchema);
    if (earlier !== transport) {
      throw new UserError(
        `The baseline ${path} is of a sweep over ${earlier}. Keep one for each transport.`,
      );
    }
    this.#cases = new Map(cases.map((each) => [each.id, each]));
  }

  /** A comparison of nothing would pass whatever the client did. */
  requireOverlap(cases: CaseFacts[]): void {
    if (cases.some((each) => this.#counterpart(each))) return;
    const why = cases.some(({ id }) => this.#cases.has(id))
      ? ": those that it has were run with other parameters"
      : "";
    throw new UserError(
      `The baseline ${this.#path} shares no case with this sweep${why}. Write it again with --json.`,
    );
  }

  /** In a case that cannot be compared, a finding is new unless some other case had its cause. */
  isNew(result: CaseFacts, cause: string): boolean {
    const before = this.#counterpart(result);
    const known = (before ? [before] : [...this.#cases.values()]).flatMap(
      ({ findings = [] }) => findings,
    );
    return !known.some((finding) => finding.cause === cause);
  }

  compare(results: CaseResult[]): Comparison {
    const pairs = results.flatMap((now) => {
      const before = this.#counterpart(now);
      return before ? { id: now.id, now, before } : [];
    });
    const passedOver = results.filter((each) => !this.#counterpart(each)).map(({ id }) => id);
    return {
      compared: pairs.length,
      absent: passedOver.filter((id) => !this.#cases.has(id)),
      altered: passedOver.filter((id) => this.#cases.has(id)),
      hasFindings: [...this.#cases.values()].some(({ findings }) => findings),
      changes: pairs.flatMap(({ id, now, before }) =>
        [
          ...changedBehaviour(before, now),
          ...lacking(now.findings, before.findings).map((title) => `new finding: ${title}`),
        ].map((change) => ({ id, change })),
      ),
      gone: pairs.flatMap(({ id, now, before }) =>
        lacking(before.findings, now.findings).map((title) => ({ id, title })),
      ),
    };
  }

  #counterpart({ id, params, script }: CaseFacts): EarlierCase | undefined {
    const before = this.#cases.get(id);
    const alike =
      isDeepStrictEqual(before?.params ?? params, params) &&
      before?.script?.digest === script?.digest;
    return alike ? before : undefined;
  }
}

/** With repeats, a case has changed if it now does something that it never did in the baseline. */
const changedBehaviour = (before: EarlierCase, result: CaseResult) =>
  Object.entries(COMPARED).flatMap(([field, read]) => {
    const was = new Set(attemptsOf<Behaviour>(before).map(read));
    const now = new Set(attemptsOf<Behaviour>(result).map(read));
    return now.isSubsetOf(was) ? [] : `${field} was ${list(was)}, now ${list(now)}`;
  });

const list = (values: Set<unknown>) => [...values].map((value) => value ?? "none").join(" or ");

/** The titles of the findings that `others` lacks. None if either side does not know its findings. */
const lacking = (findings: EarlierCase["findings"], others: EarlierCase["findings"]) =>
  (findings ?? [])
    .filter(({ cause }) => others?.every((other) => other.cause !== cause))
    .map(({ title }) => title);
