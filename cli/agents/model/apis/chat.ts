/** OpenAI's Chat Completions. A tool's message holds only text, and has no flag for an error. */

import { asObject, type JsonObject } from "../../../../core/json.ts";
import {
  functionTool,
  type ModelApi,
  objectsIn,
  type Piece,
  type Reply,
  type Turn,
} from "../api.ts";
import { isWrappedError, partsOf } from "../content.ts";

const USAGE = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };

const head = ({ id }: Reply, { model }: Turn, object: string) => ({
  id: `chatcmpl-${id}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model,
});

const finishReason = ({ calls }: Reply) => (calls.length > 0 ? "tool_calls" : "stop");

const message = ({ calls, text }: Reply, { streamed }: Turn) => ({
  role: "assistant",
  content: text ?? null,
  refusal: null,
  ...(calls.length > 0 && {
    tool_calls: calls.map(({ id, tool, input }, index) => ({
      ...(streamed && { index }),
      id,
      type: "function",
      function: { name: tool.name, arguments: JSON.stringify(input) },
    })),
  }),
});

function piecesOf({ role, content, tool_calls: calls, tool_call_id: id }: JsonObject): Piece[] {
  if (role === "tool")
    return [
      { answer: { id: String(id), flagged: isWrappedError(content), parts: partsOf(content) } },
    ];
  if (role === "user") return [{ aside: partsOf(content) }];
  return objectsIn(calls).map((call) => ({ call: String(call.id) }));
}

export const chat: ModelApi = {
  id: "chat",
  name: "Chat Completions",
  path: /\/chat\/completions$/,
  flagsErrors: false,
  carriesImages: false,

  read(body) {
    return {
      model: String(body.model),
      streamed: body.stream === true,
      tools: objectsIn(body.tools)
        .filter(({ type }) => type === "function")
        .map((tool) => asObject(tool.function))
        .map((tool) => functionTool(tool, tool.parameters)),
      forbidsCalls: body.tool_choice === "none",
      history: objectsIn(body.messages).flatMap(piecesOf),
    };
  },

  whole: (reply, turn) => ({
    ...head(reply, turn, "chat.completion"),
    choices: [
      {
        index: 0,
        message: message(reply, turn),
        logprobs: null,
        finish_reason: finishReason(reply),
      },
    ],
    usage: USAGE,
  }),

  events(reply, turn) {
    const chunk = (delta: object, reason: string | null) => ({
      ...head(reply, turn, "chat.completion.chunk"),
      choices: [{ index: 0, delta, finish_reason: reason }],
    });
    return [
      { data: chunk(message(reply, turn), null) },
      { data: { ...chunk({}, finishReason(reply)), usage: USAGE } },
      { data: "[DONE]" },
    ];
  },
};
