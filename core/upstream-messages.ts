/** What the Worker and the local server's bridge say to each other of the user's own server. */

import type { Facet } from "./facets.ts";
import type { JsonObject } from "./json.ts";

/** How the user's server presents itself. */
export interface Introduction {
  /** Its command or origin, with no credential. */
  name: string;
  serverInfo: { name: string; version: string };
  instructions?: string | undefined;
  completes: boolean;
}

/** As it was sent, with any other fields. Its code may be a number that is held as written. */
export type RpcError = JsonObject & { message: string };

export interface Listing {
  /** Those of all the pages. */
  items: JsonObject[];
  /** What the pages have beside their items and cursors, such as `_meta`. */
  fields: JsonObject;
}

export type Task =
  | { do: "introduce" }
  /** Its result is a `Listing`. */
  | { do: "list"; facet: Facet }
  | { do: "forward"; runId: string; method: string; params: JsonObject };

/** The client's result for a question, or why there is none. */
export type QuestionReply = { result: JsonObject } | { error: RpcError };

export type ToBridge = { id: number } & (
  | Task
  | { do: "cancel" }
  | { do: "reply"; question: number; reply: QuestionReply }
);

export type Ending =
  | { is: "result"; result: unknown }
  | { is: "error"; error: RpcError }
  /** The user's server gave no answer. `reached` says whether it may have got the request. */
  | { is: "failure"; message: string; timedOut: boolean; reached: boolean };

export type TaskEvent =
  | Ending
  | { is: "progress"; progress: JsonObject }
  | { is: "question"; question: number; method: string; params: JsonObject };

export type News = { is: "changed"; facet: Facet } | { is: "gone" };

export type FromBridge = ({ id: number } & TaskEvent) | News;

export const isEnding = (event: { is: string }): event is Ending =>
  ["result", "error", "failure"].includes(event.is);
