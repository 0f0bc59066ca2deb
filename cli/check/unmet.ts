import { isDeepStrictEqual } from "node:util";
import { withPlainNumbers } from "../../core/numbers.ts";
import type { Facts, Run } from "../../worker/types.ts";
import type { ClientResult } from "../attempt/result.ts";
import { deadRules } from "../files/warnings.ts";
import { some } from "../terminal.ts";
import { ALL_MISTAKES, type Expectations, type Range } from "./expectations.ts";

/** How an attempt falls short of a check's expectations. */

/** One thing that was expected, beside what was seen of it. */
interface Measure {
  name: string;
  wanted: Range | boolean | null | undefined;
  actual: unknown;
  /** How much calls that are still open may add to it. */
  due?: number;
}

export function unmetBy(client: ClientResult, run: Run, expectations: Expectations): string[] {
  const { outcome, output = {}, inexact } = expectations;
  const { facts } = run;
  return [
    !run.reached && "the fault was never reached",
    ...deadRules(run).map((index) => `rules[${index}] has a warning, and never fired`),
    client.exit === null && "the client was killed at the timeout",
    outcome !== undefined &&
      !outcome.some((each) => each === client.outcome) &&
      `expected ${outcome.join(" or ")}, observed ${client.outcome ?? "no outcome on the last line of output"}`,
    ...measuresOf(client, facts, expectations).map((measure) => unmet(measure, facts)),
    inexact !== undefined &&
      !isDeepStrictEqual(inexact.toSorted(), facts.inexact.toSorted()) &&
      mismatch("inexact", show(inexact), facts.inexact),
    ...Object.entries(output).map(
      ([name, wanted]) =>
        !isDeepStrictEqual(withPlainNumbers(wanted), client.output?.[name]) &&
        mismatch(`output.${name}`, show(wanted), client.output?.[name]),
    ),
  ].filter((reason) => reason !== false);
}

function measuresOf(client: ClientResult, facts: Facts, expectations: Expectations): Measure[] {
  const { outcome, output, reached, inexact, tools = {}, mistakes = {}, ...flat } = expectations;
  const observed: Record<string, unknown> = { ...facts, ...client };
  const total = Object.values(facts.mistakes).reduce((sum, count) => sum + count, 0);
  const mistakeCounts: Record<string, number> = { ...facts.mistakes, [ALL_MISTAKES]: total };
  // A call that is still due can repeat an execution only if some call was a retry.
  const dueIn = (name: string, calls: number) =>
    name === "executions" || (name === "repeatedExecutions" && facts.retries > 0) ? calls : 0;

  const ofTools = Object.entries(tools).flatMap(([tool, counts = {}]) => {
    const seen: Record<string, number> = facts.tools[tool] ?? {};
    const due = Math.min(facts.dueExecutions, (seen.calls ?? 0) - (seen.executions ?? 0));
    return Object.entries(counts).map(([name, wanted]) => ({
      name: `tools.${tool}.${name}`,
      wanted,
      actual: seen[name] ?? 0,
      due: dueIn(name, due),
    }));
  });
  return [
    ...Object.entries(flat).map(([name, wanted]) => ({
      name,
      wanted,
      actual: observed[name],
      due: dueIn(name, facts.dueExecutions),
    })),
    ...ofTools,
    ...Object.entries(mistakes).map(([code, wanted]) => ({
      name: code === ALL_MISTAKES ? "mistakes" : `mistakes.${code}`,
      wanted,
      actual: mistakeCounts[code] ?? 0,
    })),
  ];
}

function unmet({ name, wanted, actual, due = 0 }: Measure, facts: Facts): string | false {
  if (wanted === undefined) return false;
  const [fact = "", ...within] = name.split(".");
  if (facts.inexact.some((each) => each === fact || each === within.at(-1))) {
    return `${name}: cannot be judged, since the run exceeded a limit that made it inexact. Have the client make fewer requests.`;
  }
  if (wanted === null || typeof wanted === "boolean") {
    return wanted !== actual && mismatch(name, show(wanted), actual);
  }
  const { min = 0, max = Number.POSITIVE_INFINITY } = wanted;
  const fits = (value: unknown) => typeof value === "number" && value >= min && value <= max;
  if (typeof actual === "number" && due > 0) {
    const settled = (fits(actual) && fits(actual + due)) || actual > max || actual + due < min;
    if (!settled) {
      return `${mismatch(name, showRange(wanted), actual)} so far, with ${some(due, "call")} still due to run. Shorten the delay in the check's params or script, so that it ends within 5 s of the client.`;
    }
  }
  // Of a list, such as the gaps between retries, there must be one and each must fit.
  const values: unknown[] = [actual].flat();
  if (values.length > 0 && values.every(fits)) return false;
  const which = name === "mistakes" ? ` (${Object.keys(facts.mistakes).join(", ") || "none"})` : "";
  return mismatch(name, showRange(wanted), actual) + which;
}

const mismatch = (name: string, wanted: string, actual: unknown) =>
  `${name}: expected ${wanted}, observed ${show(actual)}`;

const show = (value: unknown) => JSON.stringify(value) ?? "nothing";

function showRange({ min, max }: Range): string {
  if (min === undefined) return `at most ${max}`;
  if (max === undefined) return `at least ${min}`;
  return min === max ? String(min) : `${min} to ${max}`;
}
