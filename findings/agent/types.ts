/** What a stand-in model saw of the agent that used it. */

import type { Plan } from "../../driver/plan.ts";

/** A part of what the model was told. Media is in base64. */
export type Told =
  { type: "text"; text: string } | { type: "media"; mimeType: string; data: string };

/** What a model API can say in a tool's answer. An agent is not blamed for the rest. */
export interface ApiTraits {
  name: string;
  flagsErrors: boolean;
  carriesImages: boolean;
}

/** A step of the plan, or one call of it, as the model took it. */
export interface ModelStep {
  step: number;
  call?: number;
  /** In milliseconds since 1970. */
  startedAt: number;
  /** Absent from a call that the agent never answered. */
  durationMs?: number;
  /** Of a list: the server's tools as the agent names them, or the tool that was not among them. */
  names?: string[];
  missing?: string;
  /** Of a call: all that followed the model's turn, and whether it had the API's flag for an error. */
  told?: Told[];
  flagged?: boolean;
}

export interface Heard {
  /** Absent if the agent never asked. */
  api?: ApiTraits;
  /** The model that it asked for. */
  model?: string;
  steps: ModelStep[];
  /** The plan was followed to its end. */
  finished: boolean;
  /** The agent holds its tools back for a search or a script, so `names` were picked out of text. */
  hidden: boolean;
  /** The text around the first secret of the run that the model was sent, with the secret taken out. */
  leak?: string;
  /** The last request that was of no API that the model serves. */
  refused?: string;
}

export interface AgentEvidence extends Heard {
  kind: "agent";
  plan: Plan;
  /** Null if it was stopped. */
  exit: number | null;
  /** In milliseconds since 1970. */
  endedAt: number;
  /** Its last words, if it failed. */
  complaint?: string;
  /** Whether it was given the plan's timeout. */
  timed: boolean;
  /** The model's steps in the control case, which show what the agent adds to every result. */
  control?: ModelStep[];
}
