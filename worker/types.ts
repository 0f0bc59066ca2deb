/** The shapes of the API, for the console, the CLI and programs that use the library. */

export type { Issue } from "./problem.ts";
export type { Era, Revision } from "./protocol/revisions.ts";
export type { Facts } from "./record/facts.ts";
export type { Change, Observation, Outcome, Phase } from "./record/observation.ts";
export type {
  ArmingInput,
  Health,
  Me,
  Preview,
  Run,
  RunSearch,
  SavedScript,
} from "./routes/api/schemas.ts";
export type { Case, Legality, ScenarioInfo } from "./scenarios/info.ts";
export type { Effect } from "./script/effects/index.ts";
export type { Arming, Rule, Script } from "./script/schema.ts";
export type { Tool } from "./script/setup.ts";
