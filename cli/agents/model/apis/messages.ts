/** Anthropic's Messages. A tool's result may hold images, and has `is_error`. */

import { asObject, type JsonObject } from "../../../../core/json.ts";
import {
  functionTool,
  type ModelApi,
  named,
  objectsIn,
  type Piece,
  type Reply,
  type Turn,
} from "../api.ts";
import { partsOf } from "../content.ts";

function piecesOf({ role, content }: JsonObject): Piece[] {
  return [content].flat().flatMap((part): Piece | [] => {
    const { type, id, tool_use_id: answered, is_error: flag, content: inner } = asObject(part);
    if (type === "tool_use") return { call: String(id) };
    if (type === "tool_result")
      return { answer: { id: String(answered), flagged: flag === true, parts: partsOf(inner) } };
    return role === "user" ? { aside: partsOf(part) } : [];
  });
}

const whole = ({ id, calls, text }: Reply, { model }: Turn) => ({
  id: `msg_${id}`,
  type: "message",
  role: "assistant",
  model,
  content:
    text === undefined
      ? calls.map(({ id, tool, input }) => ({ type: "tool_use", id, name: tool.name, input }))
      : [{ type: "text", text }],
  stop_reason: text === undefined ? "tool_use" : "end_turn",
  stop_sequence: null,
  usage: { input_tokens: 1, output_tokens: 1 },
});

export const messages: ModelApi = {
  id: "messages",
  name: "Anthropic Messages",
  path: /\/messages$/,
  flagsErrors: true,
  carriesImages: true,

  read(body) {
    return {
      model: String(body.model),
      streamed: body.stream === true,
      // A tool with no schema is one that the API's own servers would run.
      tools: objectsIn(body.tools)
        .filter((tool) => "input_schema" in tool)
        .map((tool) => functionTool(tool, tool.input_schema)),
      forbidsCalls: asObject(body.tool_choice).type === "none",
      history: objectsIn(body.messages).flatMap(piecesOf),
    };
  },

  whole,

  events(reply, turn) {
    const { content, stop_reason, ...message } = whole(reply, turn);
    return [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      ...content.flatMap((block, index) => {
        const [empty, delta] =
          "text" in block
            ? [{ text: "" }, { type: "text_delta", text: block.text }]
            : [
                { input: {} },
                { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
              ];
        return [
          { type: "content_block_start", index, content_block: { ...block, ...empty } },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: message.usage },
      { type: "message_stop" },
    ].map(named);
  },
};
