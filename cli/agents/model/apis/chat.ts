/** OpenAI's Chat Completions. A tool's message holds only text, and has no flag for an error. */

import { asObject } from "../../../../core/json.ts";
import {
  afterLast,
  functionTool,
  type ModelApi,
  objectsIn,
  type Reply,
  type Turn,
} from "../api.ts";
import { partsOf } from "../content.ts";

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

export const chat: ModelApi = {
  name: "Chat Completions",
  path: /\/chat\/completions$/,
  flagsErrors: false,
  carriesImages: false,

  read(body) {
    const news = afterLast(objectsIn(body.messages), ({ role }) => role === "assistant");
    return {
      model: String(body.model),
      streamed: body.stream === true,
      tools: objectsIn(body.tools)
        .filter(({ type }) => type === "function")
        .map((tool) => asObject(tool.function))
        .map(({ name, parameters }) => functionTool(name, parameters)),
      answers: news
        .filter(({ role }) => role === "tool")
        .map((it) => ({ id: String(it.tool_call_id), flagged: false, parts: partsOf(it.content) })),
      aside: news.filter(({ role }) => role !== "tool").flatMap(({ content }) => partsOf(content)),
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
