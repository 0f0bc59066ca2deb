import type { MistakeCode } from "../../core/mistakes.ts";
import type { Problem } from "../../core/problem.ts";
import type { Order } from "../../core/stdio-orders.ts";
import type { Answer } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import type { Ask } from "./question.ts";
import type { Values } from "./template.ts";

/** Whatever gives the correct answer that effects then alter. Layers wrap one another. */
export interface Responder {
  answer(incoming: Incoming, call: CallContext): Promise<Answer>;
}

/** Something that happened while a request was answered, and that the run's facts count. */
export type CallEvent = "question" | "answer" | "refusal" | "authorization" | "injection" | "task";

/** The process of a client on stdio. */
export interface ProcessControls {
  write(to: "stdout" | "stderr", text: string): Promise<void>;
  order(order: Order): void;
}

/** All that a responder or an effect is given of the exchange. */
export interface CallContext {
  values: Values;
  /**
   * Must be called before any wait. It stores the row as pending and starts the exchange's
   * clock, and gives the signal that aborts when the work should stop.
   */
  stall(): AbortSignal;
  /** It keeps a message of this `weightOf`. Throws if the account has no room for that. */
  holds(bytes: number): void;
  /**
   * Work has begun elsewhere, until the function that it gives is called. If the client can come
   * back for that work, the request keeps its place, its memory and its deadline after its response.
   */
  keep(): () => void;
  report(event: CallEvent): void;
  executed(tool: string): void;
  /** The client has broken a rule, in a way that only the one who answers it can see. */
  mistake(code: MistakeCode): void;
  /** Records a refusal after the answer has begun, and gives the message that tells the client. */
  refuse(problem: Problem): unknown;
  /** An effect counts on the tool having run once there is an answer, so progress must wait. */
  needsWhole?: boolean;
  /** Gives the question of an `ask` effect that fired for this request, which then counts as a fault. */
  takeQuestion?(): Ask | undefined;
  /** Set by the layer that keeps legacy sessions. */
  session?: Session;
  process?: ProcessControls;
}
