/** What a stand-in model saw of the agent that used it. */

import type { Call, Plan, PlanStep } from "../../core/plan.ts";
import type { Refusal } from "../transcript.ts";

/** A part of what the model was told. Media is in base64. */
export type Told =
  { type: "text"; text: string } | { type: "media"; mimeType: string; data: string };

/** What the model was told, to be read by a person. */
export const inWords = (told: Told[]): string =>
  told.map((part) => (part.type === "text" ? part.text : `[${part.mimeType}]`)).join("\n");

/** What a model API can say in a tool's answer. An agent is not blamed for the rest. */
export interface ApiTraits {
  name: string;
  flagsErrors: boolean;
  carriesImages: boolean;
}

/** A step of the plan, or one call of it, as the model took it. */
export interface ModelStep {
  do: PlanStep["do"];
  /** Calls that were made together share this number. */
  turn: number;
  call?: Call;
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
  /** The model's own script made the call, and printed the result. */
  scripted?: boolean;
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
  leak?: string | undefined;
  /** What a real API would have refused. */
  refusals?: Refusal[];
  /** The last request that was of no API that the model serves. */
  refused?: string | undefined;
}

/**
 * A plan as a model can follow it. A model sees the tools only when the agent asks it something, so
 * a later list needs a call before it. And it is not asked again once it has ended the conversation.
 */
export function planForModel(plan: Plan): Plan {
  const call = plan.steps.find((step) => step.do === "call");
  const opening = plan.steps.findIndex((step) => step.do === "list");
  const closing = plan.steps.findIndex((step) => step.do === "close");
  const steps = plan.steps
    .slice(0, closing)
    .flatMap((step, index): PlanStep[] =>
      step.do === "list" && index > opening && call ? [call, { do: "list" }] : [step],
    );
  return { ...plan, steps };
}
