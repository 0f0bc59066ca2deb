/** Gemini's generateContent. A function's response may hold media, and its key `error` is a flag. */

import { asObject, asString, type JsonObject } from "../../../../core/json.ts";
import {
  afterLast,
  functionTool,
  type ModelApi,
  objectsIn,
  type Reply,
  type ToolAnswer,
  type Turn,
} from "../api.ts";
import { partsOf } from "../content.ts";

const PATH = /\/models\/([^:]+):(generateContent|streamGenerateContent)$/;

function answerOf({ id, response, parts }: JsonObject): ToolAnswer {
  const { output, error, ...rest } = asObject(response);
  // With neither key, the whole response is the output, even if that is {}.
  const counts = Object.keys(rest).length > 0 || (output ?? error) === undefined;
  const others = counts ? JSON.stringify(rest) : undefined;
  return {
    id: asString(id) ?? undefined,
    flagged: Boolean(error),
    parts: partsOf([output, error, others, parts]),
  };
}

const whole = ({ id, calls, text }: Reply, { model }: Turn) => ({
  candidates: [
    {
      index: 0,
      finishReason: "STOP",
      content: {
        role: "model",
        parts:
          text === undefined
            ? calls.map(({ id, tool, input }) => ({
                functionCall: { id, name: tool.name, args: input },
              }))
            : [{ text }],
      },
    },
  ],
  usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  modelVersion: model,
  responseId: id,
});

export const gemini: ModelApi = {
  name: "Gemini",
  path: PATH,
  flagsErrors: true,
  carriesImages: true,

  read(body, path) {
    const [, model = "", method] = PATH.exec(path) ?? [];
    const news = afterLast(objectsIn(body.contents), ({ role }) => role === "model");
    const parts = news.flatMap((content) => objectsIn(content.parts));
    return {
      model,
      streamed: method === "streamGenerateContent",
      tools: objectsIn(body.tools)
        .flatMap((tool) => objectsIn(tool.functionDeclarations))
        .map((it) => functionTool(it.name, it.parametersJsonSchema ?? it.parameters)),
      answers: objectsIn(parts.map((part) => part.functionResponse)).map(answerOf),
      aside: partsOf(parts.filter((part) => !part.functionResponse)),
    };
  },

  whole,
  events: (reply, turn) => [{ data: whole(reply, turn) }],
};
