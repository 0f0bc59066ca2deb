import * as z from "zod";
import { InputFile } from "../files/input-file.ts";
import { flag, whole } from "../files/scalars.ts";
import { attemptsOf, type CaseResult } from "./run.ts";

const attemptSchema = z.object({
  reached: flag,
  client: z.object({ exit: whole(0).nullable(), outcome: z.string().nullable().default(null) }),
  facts: z.object({ executions: whole(0) }),
});

const baselineSchema = z.object({
  cases: z.array(
    attemptSchema.extend({ id: z.string(), attempts: z.array(attemptSchema).min(1).optional() }),
    { error: 'Give a file that "misfire sweep --json" wrote, with its list of cases.' },
  ),
});

type Behaviour = z.infer<typeof attemptSchema>;
export type Baseline = z.infer<typeof baselineSchema>;

/** Timings are left out, and so are the counts that depend on them. */
const COMPARED: Record<string, (attempt: Behaviour) => unknown> = {
  reached: ({ reached }) => reached,
  exit: ({ client }) => client.exit,
  outcome: ({ client }) => client.outcome,
  executions: ({ facts }) => facts.executions,
};

export const readBaseline = (path: string): Baseline => new InputFile(path).parse(baselineSchema);

/** With repeats, a case has changed if it now does something that it never did in the baseline. */
export function compare(baseline: Baseline, results: CaseResult[]) {
  const earlier = new Map(baseline.cases.map((each) => [each.id, each]));
  const changes = results.flatMap((result) => {
    const before = earlier.get(result.id);
    if (!before) return [];
    return Object.entries(COMPARED).flatMap(([field, read]) => {
      const was = new Set(attemptsOf<Behaviour>(before).map(read));
      const now = new Set(attemptsOf<Behaviour>(result).map(read));
      return now.isSubsetOf(was) ? [] : `${result.id}: ${field} was ${list(was)}, now ${list(now)}`;
    });
  });
  return { changes, compared: results.filter(({ id }) => earlier.has(id)).length };
}

const list = (values: Set<unknown>) => [...values].map((value) => value ?? "none").join(" or ");
