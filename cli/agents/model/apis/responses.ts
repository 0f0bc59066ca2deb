/** OpenAI's Responses. A tool's output may hold images, and has no flag for an error. */

import type { JsonObject } from "../../../../core/json.ts";
import {
  functionTool,
  type ModelApi,
  named,
  type OfferedTool,
  objectsIn,
  type Piece,
  type Reply,
  type ToolCall,
  type Turn,
} from "../api.ts";
import { isWrappedError, partsOf } from "../content.ts";

const USAGE = {
  input_tokens: 1,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 1,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 2,
};

function piecesOf({ type, role, call_id: id, output, content }: JsonObject): Piece | [] {
  if (/_call$/.test(`${type}`)) return { call: String(id) };
  if (/_output$/.test(`${type}`))
    return { answer: { id: String(id), flagged: isWrappedError(output), parts: partsOf(output) } };
  return role === "user" ? { aside: partsOf(content) } : [];
}

function toolsOf(tool: JsonObject): OfferedTool[] {
  const { type, name, parameters, tools, execution } = tool;
  if (type === "function") return [functionTool(tool, parameters)];
  if (type === "custom") return [{ ...functionTool(tool, undefined), kind: "script" }];
  if (type === "tool_search" && execution === "client") {
    return [{ ...functionTool({ name: type }, parameters), kind: "search" }];
  }
  if (type !== "namespace") return [];
  return objectsIn(tools)
    .flatMap(toolsOf)
    .map((each) => ({ ...each, namespace: String(name) }));
}

function callItem({ id, tool: { kind, name, namespace }, input }: ToolCall): JsonObject {
  const item = { id: `fc_${id}`, call_id: id, status: "completed" };
  if (kind === "search") {
    return { ...item, type: "tool_search_call", execution: "client", arguments: input };
  }
  return kind === "script"
    ? { ...item, type: "custom_tool_call", name, namespace, input }
    : { ...item, type: "function_call", name, namespace, arguments: JSON.stringify(input) };
}

function outputOf({ id, calls, text }: Reply): JsonObject[] {
  if (text === undefined) return calls.map(callItem);
  const content = [{ type: "output_text", text, annotations: [] }];
  return [{ id: `msg_${id}`, type: "message", role: "assistant", status: "completed", content }];
}

const whole = (reply: Reply, { model }: Turn) => ({
  id: `resp_${reply.id}`,
  object: "response",
  created_at: Math.floor(Date.now() / 1000),
  status: "completed",
  error: null,
  incomplete_details: null,
  model,
  output: outputOf(reply),
  parallel_tool_calls: true,
  tool_choice: "auto",
  tools: [],
  usage: USAGE,
});

/** An item as it starts, and the events that fill it. */
function unfold(item: JsonObject): [JsonObject, ...(JsonObject & { type: string })[]] {
  const [part] = objectsIn(item.content);
  if (part) {
    const at = { content_index: 0 };
    return [
      { ...item, content: [] },
      { type: "response.content_part.added", ...at, part: { ...part, text: "" } },
      { type: "response.output_text.delta", ...at, delta: part.text, logprobs: [] },
      { type: "response.output_text.done", ...at, text: part.text, logprobs: [] },
      { type: "response.content_part.done", ...at, part },
    ];
  }
  if (item.type === "tool_search_call") return [item];
  const field = item.type === "function_call" ? "arguments" : "input";
  return [
    { ...item, [field]: "" },
    { type: `response.${item.type}_${field}.delta`, delta: item[field] },
    { type: `response.${item.type}_${field}.done`, [field]: item[field] },
  ];
}

export const responses: ModelApi = {
  id: "responses",
  name: "Responses",
  path: /\/responses$/,
  flagsErrors: false,
  carriesImages: true,

  read(body) {
    const input = objectsIn(body.input);
    return {
      model: String(body.model),
      streamed: body.stream === true,
      // Tools also come in the input: as additional_tools, and as the output of a search.
      tools: [body, ...input].flatMap(({ tools }) => objectsIn(tools)).flatMap(toolsOf),
      forbidsCalls: body.tool_choice === "none",
      history: input.flatMap(piecesOf),
    };
  },

  whole,

  events(reply, turn) {
    const response = whole(reply, turn);
    const started = { ...response, status: "in_progress", output: [], usage: null };
    return [
      { type: "response.created", response: started },
      ...response.output.flatMap((item, output_index) => {
        const [empty, ...filling] = unfold(item);
        const added = { ...empty, status: "in_progress" };
        return [
          { type: "response.output_item.added", output_index, item: added },
          ...filling.map((event) => ({ ...event, output_index, item_id: item.id })),
          { type: "response.output_item.done", output_index, item },
        ];
      }),
      { type: "response.completed", response },
    ].map((event, sequence_number) => named({ ...event, sequence_number }));
  },
};
