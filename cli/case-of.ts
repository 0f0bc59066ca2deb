import type { Arming, Case, ScenarioInfo } from "../worker/types.ts";

/** The catalog's case that was armed. A script is none. */
export const caseOf = (catalog: ScenarioInfo[], { scenario, params }: Arming): Case | undefined =>
  catalog.find(({ id }) => id === scenario)?.cases.find((each) => each.params.kind === params.kind);
