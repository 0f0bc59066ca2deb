import type { CallToolResult } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../json.ts";
import type { Session } from "../protocol/session.ts";
import { checkerOf, exampleOf } from "../script/example.ts";
import type { Ask } from "../script/question.ts";
import type { Setup } from "../script/setup.ts";
import { render, type Values } from "../script/template.ts";
import { askClient, type CompletionPage } from "./ask.ts";
import { codedTools } from "./coded-tools.ts";
import type { Conversation } from "./conversation.ts";
import type { ServedTool } from "./lists.ts";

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
}

/** Runs a tool: asks what the script says to ask, then gives the tool's result or a report. */
export async function callTool(call: ToolCall): Promise<CallToolResult> {
  const { tool, args, setup, ask, values, session } = call;
  if (tool.use) {
    const { incoming } = values;
    const options = tool.options ?? {};
    const conversation = call.conversation();
    return report(
      call,
      await codedTools[tool.use].run({ args, options, incoming, session, conversation }),
    );
  }

  const asked = ask && (await askClient(ask, call.conversation(), call.completionPage));
  if (tool.result && !asked?.isError) return ownResult(call);
  const fields = { ...asObject(render(setup.fields, values)), ...asked?.fields };
  return { ...report(call, fields), ...(asked?.isError && { isError: true }) };
}

function ownResult({ tool, scenarioId, values }: ToolCall): CallToolResult {
  const result = asObject(render(tool.result, values));
  const { invocation } = values;
  const structuredContent = { ...asObject(result.structuredContent), scenarioId, invocation };
  return { content: [], ...result, ...(tool.structured && { structuredContent }) };
}

function report(call: ToolCall, fields: JsonObject): CallToolResult {
  const { tool, args, scenarioId, setup, values } = call;
  const content = {
    scenarioId,
    invocation: values.invocation,
    ...(typeof args.message === "string" && { message: args.message }),
    ...fields,
  };
  const schema = tool.structured ? undefined : tool.outputSchema;
  const reportFits = setup.structured && (!schema || checkerOf(schema)(content));
  const example = schema && !reportFits ? exampleOf(schema) : undefined;
  if (example === undefined) {
    return { content: [asText(content)], ...(setup.structured && { structuredContent: content }) };
  }
  // The SDK lists a schema that is not an object's to a legacy client as the field "result".
  const wrapped = values.incoming.era === "legacy" && schema?.type !== "object";
  const structuredContent = wrapped ? { result: example } : example;
  return { content: [asText(content), asText(structuredContent)], structuredContent };
}

const asText = (value: unknown) => ({ type: "text" as const, text: JSON.stringify(value) });
