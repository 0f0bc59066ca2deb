/** The shapes of the API, for the console, the CLI and programs that use the library. */

export type { Case, ScenarioInfo } from "../catalog/info.ts";
export type { Legality } from "../core/codes.ts";
export type { Facts } from "../core/facts.ts";
export type { Change, Observation, Outcome, Phase } from "../core/observation.ts";
export type { Issue } from "../core/problem.ts";
export type { Era, Revision } from "../core/revisions.ts";
export type { Verdict } from "../core/verdict.ts";
export type {
  ArmingInput,
  Health,
  Me,
  Preview,
  Run,
  RunSearch,
  SavedScript,
} from "./routes/api/schemas.ts";
export type { Effect } from "./script/effects/index.ts";
export type { Arming, Rule, Script } from "./script/schema.ts";
export type { Tool } from "./script/setup.ts";
