/** Gemini's generateContent. A function's response may hold media, and its key `error` is a flag. */

import { asObject, asString, type JsonObject } from "../../../../core/json.ts";
import {
  functionTool,
  type ModelApi,
  objectsIn,
  type Piece,
  type Reply,
  type ToolAnswer,
  type Turn,
} from "../api.ts";
import { partsOf } from "../content.ts";

const PATH = /\/models\/([^:]+):(generateContent|streamGenerateContent)$/;

/** The API takes each of its own fields in snake case too, and one object in place of a list. */
const fieldsOf = (value: unknown): JsonObject =>
  Object.fromEntries(
    Object.entries(asObject(value)).map(([key, each]) => [
      key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      each,
    ]),
  );

const listOf = (value: unknown) => objectsIn([value].flat()).map(fieldsOf);

const piecesOf = ({ role, parts }: JsonObject): Piece[] =>
  listOf(parts).flatMap((part): Piece | [] => {
    if (part.functionCall) return { call: asString(asObject(part.functionCall).id) ?? undefined };
    if (part.functionResponse) return { answer: answerOf(asObject(part.functionResponse)) };
    return role === "model" ? [] : { aside: partsOf(part) };
  });

function answerOf({ id, response, parts }: JsonObject): ToolAnswer {
  const { output, error, ...rest } = asObject(response);
  // With neither key, the whole response is the output, even if that is {}.
  const counts = Object.keys(rest).length > 0 || (output ?? error) === undefined;
  const others = counts ? JSON.stringify(rest) : undefined;
  return {
    id: asString(id) ?? undefined,
    flagged: Boolean(error),
    parts: partsOf([output, error, others, listOf(parts)]),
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
  id: "gemini",
  name: "Gemini",
  path: PATH,
  flagsErrors: true,
  carriesImages: true,

  read(body, path) {
    const [, model = "", method] = PATH.exec(path) ?? [];
    const { functionCallingConfig } = fieldsOf(fieldsOf(body).toolConfig);
    return {
      model,
      streamed: method === "streamGenerateContent",
      tools: listOf(body.tools)
        .flatMap((tool) => listOf(tool.functionDeclarations))
        .map((it) => ({
          ...functionTool(it, it.parametersJsonSchema ?? it.parameters),
          inOpenApiForm: !it.parametersJsonSchema,
        })),
      forbidsCalls: asObject(functionCallingConfig).mode === "NONE",
      history: listOf(body.contents).flatMap(piecesOf),
    };
  },

  whole,
  events: (reply, turn) => [{ data: whole(reply, turn) }],
};
