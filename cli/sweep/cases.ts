import type { Case, ScenarioInfo } from "../../worker/types.ts";
import { matchesCase } from "../arming.ts";
import { UserError } from "../errors.ts";

export interface SweepCase extends Case {
  scenario: string;
}

/** The catalog's cases that the flags leave in, each with the short delays of a sweep. */
export function selectCases(
  scenarios: ScenarioInfo[],
  { only = [], skip = [] }: { only?: string[]; skip?: string[] },
): SweepCase[] {
  const all = scenarios.flatMap(({ id, cases, quickParams }) =>
    cases.map((each) => ({ ...each, scenario: id, params: { ...quickParams, ...each.params } })),
  );
  const matching = (flag: string, values: string[]) =>
    new Set(
      values.flatMap(splitList).flatMap((pattern) => {
        const found = all.filter(({ id }) => matchesCase(id, pattern));
        if (found.length > 0) return found;
        throw new UserError(
          `${flag} "${pattern}" matches no case. Give an id from misfire scenarios, or a quoted pattern such as "stream.*".`,
        );
      }),
    );
  const wanted = only.length > 0 ? matching("--only", only) : new Set(all);
  const skipped = matching("--skip", skip);
  const cases = all.filter((each) => wanted.has(each) && !skipped.has(each));
  if (cases.length === 0) throw new UserError("--skip leaves no case to run. Narrow it.");
  return cases;
}

/** Commas part patterns, except inside the braces of one. */
const splitList = (text: string) => text.split(/,(?![^{]*})/).map((pattern) => pattern.trim());
