/** What the stand-in model needs of a model API, in terms that all of them share. */

import { isObject, type JsonObject } from "../../../core/json.ts";
import type { ApiTraits, Told } from "../../../findings/agent/types.ts";

export interface OfferedTool {
  name: string;
  namespace?: string;
  /** A "function" takes JSON, a "script" takes source code, and "search" is the API's own kind. */
  kind: "function" | "script" | "search";
  /** The names of its parameters. */
  parameters: string[];
}

export interface ToolAnswer {
  /** Absent only in Gemini's API, where ids are optional and answers come in the calls' order. */
  id?: string;
  flagged: boolean;
  parts: Told[];
}

/** One request of the agent's. */
export interface Turn {
  model: string;
  streamed: boolean;
  tools: OfferedTool[];
  /** The answers that follow the model's last turn. */
  answers: ToolAnswer[];
  /** All else that follows it. An agent may put a result's images in a message of their own. */
  aside: Told[];
}

export interface ToolCall {
  id: string;
  tool: OfferedTool;
  /** Source code for a script, and else the arguments. */
  input: JsonObject | string;
}

/** The model calls tools, or else says its text and so ends the conversation. */
export type Reply = { id: string; calls: ToolCall[]; text?: string };

export interface ServerEvent {
  event?: string;
  data: unknown;
}

export interface ModelApi extends ApiTraits {
  path: RegExp;
  read(body: JsonObject, path: string): Turn;
  whole(reply: Reply, turn: Turn): unknown;
  events(reply: Reply, turn: Turn): ServerEvent[];
}

export const objectsIn = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export const functionTool = (name: unknown, schema: unknown): OfferedTool => ({
  name: String(name),
  kind: "function",
  parameters: Object.keys(Object(schema).properties ?? {}),
});

export const afterLast = (items: JsonObject[], isModels: (item: JsonObject) => boolean) =>
  items.slice(items.findLastIndex(isModels) + 1);

/** For APIs that name each event after its data's type. */
export const named = (data: JsonObject & { type: string }): ServerEvent => ({
  event: data.type,
  data,
});
