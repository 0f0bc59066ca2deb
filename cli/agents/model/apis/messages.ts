/** Anthropic's Messages. A tool's result may hold images, and has `is_error`. */

import { asObject } from "../../../../core/json.ts";
import {
  afterLast,
  functionTool,
  type ModelApi,
  named,
  objectsIn,
  type Reply,
  type Turn,
} from "../api.ts";
import { partsOf } from "../content.ts";

const isResult = (block: unknown) => asObject(block).type === "tool_result";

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
  name: "Anthropic Messages",
  path: /\/messages$/,
  flagsErrors: true,
  carriesImages: true,

  read(body) {
    const news = afterLast(objectsIn(body.messages), ({ role }) => role === "assistant");
    const blocks = news.flatMap(({ content }) => content);
    return {
      model: String(body.model),
      streamed: body.stream === true,
      // A tool with no schema is one that the API's own servers would run.
      tools: objectsIn(body.tools)
        .filter((tool) => "input_schema" in tool)
        .map((tool) => functionTool(tool.name, tool.input_schema)),
      answers: objectsIn(blocks.filter(isResult)).map((block) => ({
        id: String(block.tool_use_id),
        flagged: block.is_error === true,
        parts: partsOf(block.content),
      })),
      aside: partsOf(blocks.filter((block) => !isResult(block))),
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
