/** Works out what is wrong with a client. It is pure, so that the CLI and the console share it. */

export { planForModel } from "./agent/plan.ts";
export { inWords, reportsOfAgent } from "./agent/reports.ts";
export { groupFindings, isAsSevere } from "./group.ts";
export { judge, notApplicable, UPSTREAM_FAILED, upstreamFailed } from "./judge.ts";
export { type PlanOptions, planFor } from "./plans.ts";
export { isMessage, showsMarkers } from "./rows.ts";
export { ALWAYS, type Expectation, RULES } from "./rules.ts";
export { whyNotTried } from "./scope.ts";
export * from "./types.ts";
