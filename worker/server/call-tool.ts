import type { CallToolResult } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../json.ts";
import type { Session } from "../protocol/session.ts";
import { checkerOf, exampleOf } from "../script/example.ts";
import { valueAt } from "../script/pointer.ts";
import type { Ask } from "../script/question.ts";
import type { Setup } from "../script/setup.ts";
import { render, type Values } from "../script/template.ts";
import { askClient, type CompletionPage } from "./ask.ts";
import { codedTools } from "./coded-tools.ts";
import type { Conversation } from "./conversation.ts";
import type { IdempotencyKey, IdempotencyKeys } from "./idempotency.ts";
import type { ServedTool } from "./lists.ts";
import { hideContent } from "./written-content.ts";

export interface ToolCall {
  tool: ServedTool;
  args: JsonObject;
  scenarioId: string;
  setup: Setup;
  ask: Ask | undefined;
  values: Values;
  session: Session | undefined;
  conversation(): Conversation;
  completionPage(): CompletionPage;
  keys: IdempotencyKeys;
  /** Called if the tool ran, which it does not for a key that has. */
  executed(): void;
}

/** Runs a tool: asks what the script says to ask, then gives the tool's result or a report. */
export async function callTool(call: ToolCall): Promise<CallToolResult> {
  const { tool, args, ask, values, session } = call;
  if (tool.use) {
    const { incoming } = values;
    const options = tool.options ?? {};
    const conversation = call.conversation();
    const fields = await codedTools[tool.use].run({
      args,
      options,
      incoming,
      session,
      conversation,
    });
    call.executed();
    return report(call, { ...echoOf(args), ...fields });
  }

  const key = keyOf(call);
  const mustAsk = ask && key?.ranAs() === undefined;
  const asked = mustAsk
    ? await askClient(ask, call.conversation(), call.completionPage)
    : undefined;
  // Looked up again, since a call with the same key may have run while this one was asking.
  const earlier = key?.ranAs();
  if (earlier !== undefined)
    return resultOf({ ...call, values: { ...values, invocation: earlier } });

  call.executed();
  if (asked?.isError)
    return { ...report(call, fieldsOf(call, echoOf(args), asked.fields)), isError: true };
  key?.spend(values.invocation);
  // Neither arguments nor answers are stored, so a result that has to be made again holds none.
  return key ? resultOf(call) : resultOf(call, echoOf(args), asked?.fields);
}

function keyOf({ tool, args, values, keys }: ToolCall): IdempotencyKey | undefined {
  if (tool.idempotencyKey === undefined) return undefined;
  const key = valueAt({ ...values.incoming.params, arguments: args }, tool.idempotencyKey) ?? "";
  return key === "" ? undefined : keys.of(tool.name, key);
}

const echoOf = ({ message }: JsonObject) => (typeof message === "string" ? { message } : {});

const fieldsOf = ({ setup, values }: ToolCall, echo?: JsonObject, answers?: JsonObject) => ({
  ...echo,
  ...asObject(render(setup.fields, values)),
  ...answers,
});

const resultOf = (call: ToolCall, echo?: JsonObject, answers?: JsonObject) =>
  call.tool.result ? ownResult(call) : report(call, fieldsOf(call, echo, answers));

function ownResult(call: ToolCall): CallToolResult {
  const { tool, scenarioId, values } = call;
  const result = asObject(render(tool.result, values));
  const own = result.structuredContent;
  const structuredContent = tool.structured
    ? { ...asObject(own), scenarioId, invocation: values.invocation }
    : own === undefined
      ? own
      : asListedFor(call, own);
  return hideContent({ ...result, structuredContent });
}

function report(call: ToolCall, fields: JsonObject): CallToolResult {
  const { tool, scenarioId, setup, values } = call;
  const content = { scenarioId, invocation: values.invocation, ...fields };
  const schema = tool.structured ? undefined : tool.outputSchema;
  const reportFits = setup.structured && (!schema || checkerOf(schema)(content));
  const example = schema && !reportFits ? exampleOf(schema) : undefined;
  if (example === undefined) {
    const structuredContent = asListedFor(call, content);
    return { content: [asText(content)], ...(setup.structured && { structuredContent }) };
  }
  const structuredContent = asListedFor(call, example);
  return { content: [asText(content), asText(structuredContent)], structuredContent };
}

/** To a legacy client, the SDK lists a schema that is not an object's as the field "result". */
function asListedFor({ tool: { outputSchema }, values }: ToolCall, value: unknown): unknown {
  const wrapped =
    values.incoming.era === "legacy" && outputSchema && outputSchema.type !== "object";
  return wrapped ? { result: value } : value;
}

const asText = (value: unknown) => ({ type: "text" as const, text: JSON.stringify(value) });
