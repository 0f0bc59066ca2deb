/** A case as the runner is given it. */

import type { Transport } from "../../core/codes.ts";
import type { Call } from "../../core/plan.ts";
import { type Case, caseOfScript } from "../../findings/case.ts";
import type { Arming, ArmingInput, Case as ListedCase, ScenarioInfo } from "../../worker/types.ts";
import type { CaseFacts } from "./result.ts";

/** The healthy case, which shows what the client does when nothing is wrong. */
export const HEALTHY = "baseline";

export interface RunnableCase {
  about: CaseFacts;
  arming: ArmingInput;
  definition: Case &
    Partial<Pick<ListedCase, "controls" | "parts" | "mix" | "long" | "differsByEra">>;
  /** The parameter that has to outlast the client's timeout. */
  stallParam?: string | undefined;
  /** What the plan calls, if not the default tool. */
  call?: Call | undefined;
}

export interface Tooling {
  tools: ArmingInput["tools"];
  call: Call | undefined;
}

/** The catalog's cases, with short delays. */
export const catalogCases = (
  catalog: ScenarioInfo[],
  { tools, call }: Tooling,
  transport?: Transport,
): RunnableCase[] =>
  catalog.flatMap(({ id: scenario, cases, quickParams, stallParam }) =>
    cases.map((definition) => {
      const { id, correctClient, transports, stdio } = definition;
      const { summary, spec } =
        transport === "stdio" && transports.includes(transport) ? stdio : definition;
      const params = { ...quickParams, ...definition.params };
      const about = { id, scenario, params, summary, correctClient, spec };
      return { about, arming: { scenario, params, tools }, definition, stallParam, call };
    }),
  );

/** Those that other cases depend on: the healthy case of each family, and those of a mix's values. */
export function controlsAmong(cases: RunnableCase[]): RunnableCase[] {
  const ofValues = cases.flatMap(({ definition }) => definition.mix ?? []).map((it) => it.control);
  return cases.filter(
    ({ about, definition }) => definition.isControl || ofValues.includes(about.id),
  );
}

/** The catalog's case that was armed, if it was none of the user's. */
export const listedCase = (
  catalog: ScenarioInfo[],
  { scenario, params }: Pick<Arming, "scenario" | "params">,
): ListedCase | undefined =>
  catalog.find(({ id }) => id === scenario)?.cases.find((each) => each.params.kind === params.kind);

export const caseOf = (catalog: ScenarioInfo[], arming: Arming): Case =>
  listedCase(catalog, arming) ?? caseOfScript(arming.script.expects);
