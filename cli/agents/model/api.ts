/** What the stand-in model needs of a model API, in terms that all of them share. */

import { asString, isObject, type JsonObject } from "../../../core/json.ts";
import type { ApiTraits, Told } from "../../../findings/from/model.ts";
import type { ApiId } from "../../model-rules/rule.ts";

export interface OfferedTool {
  name: string;
  namespace?: string;
  /** A "function" takes JSON, a "script" takes source code, and "search" is the API's own kind. */
  kind: "function" | "script" | "search";
  /** The names of its parameters. */
  parameters: string[];
  description?: string | undefined;
  inputSchema?: unknown;
  /** The schema is in Gemini's older field, `parameters`. */
  inOpenApiForm?: boolean;
}

export interface ToolAnswer {
  /** Absent only in Gemini's API, where ids are optional and answers come in the calls' order. */
  id?: string;
  flagged: boolean;
  parts: Told[];
}

/** A piece of the conversation. The application's own instructions are left out. */
export type Piece =
  /** A call of the model's. Its texts are left out, since an agent may begin one for it. */
  | { call: string | undefined }
  | { answer: ToolAnswer }
  /** An agent may put a result's images in a message of their own. */
  | { aside: Told[] };

/** One request of the agent's. */
export interface Turn {
  model: string;
  streamed: boolean;
  tools: OfferedTool[];
  /** The model is to answer in words, whatever tools it has. */
  forbidsCalls: boolean;
  history: Piece[];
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
  id: ApiId;
  path: RegExp;
  read(body: JsonObject, path: string): Turn;
  whole(reply: Reply, turn: Turn): unknown;
  events(reply: Reply, turn: Turn): ServerEvent[];
}

export const objectsIn = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export const functionTool = ({ name, description }: JsonObject, schema: unknown): OfferedTool => ({
  name: String(name),
  kind: "function",
  parameters: Object.keys(Object(schema).properties ?? {}),
  description: asString(description) ?? undefined,
  inputSchema: schema,
});

/** What follows the calls of the model's last turn. An agent may keep each beside its own answer. */
export function sinceOwnTurn(history: Piece[], calls: ToolCall[]) {
  const places = history.flatMap((piece, at) => ("call" in piece ? { id: piece.call, at } : []));
  const own = places.find(({ id }) => calls.some((call) => id?.includes(call.id)));
  const news = history.slice((own ?? places.slice(-calls.length)[0])?.at);
  return {
    answers: news.flatMap((piece) => ("answer" in piece ? piece.answer : [])),
    aside: news.flatMap((piece) => ("aside" in piece ? piece.aside : [])),
  };
}

/** For APIs that name each event after its data's type. */
export const named = (data: JsonObject & { type: string }): ServerEvent => ({
  event: data.type,
  data,
});
