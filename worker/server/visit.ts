import type { Incoming } from "../protocol/incoming.ts";
import type { Ask } from "../script/effects/ask.ts";
import type { Values } from "../script/template.ts";

/** One request to the healthy server, as its owner lends it. */
export interface Visit {
  incoming: Incoming;
  values: Values;
  /** The question of an `ask` effect that applies to this request. */
  readonly ask: Ask | undefined;
  /** Aborts when the work should stop. */
  readonly work: AbortSignal;
  /** Aborts when this request's connection is done with. */
  readonly wire: AbortSignal;
  /** Tells the run's facts what happened inside the server. */
  note(event: "execution" | "question" | "answer"): void;
}
