import type { CallToolResult } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../../core/json.ts";
import type { Session } from "../protocol/session.ts";
import { valueAt } from "../script/pointer.ts";
import type { Ask } from "../script/question.ts";
import { render } from "../script/template.ts";
import { askClient, type CompletionPage } from "./ask.ts";
import { blank } from "./blank.ts";
import { codedTools } from "./coded-tools.ts";
import type { Conversation } from "./conversation.ts";
import type { Asked } from "./enquiries.ts";
import type { IdempotencyKey, IdempotencyKeys } from "./idempotency.ts";
import type { Survey } from "./report-tool.ts";
import type { TaskDesk } from "./tasks/desk.ts";
import { ownResult, type ResultSource, report } from "./tool-result.ts";

export interface ToolCall extends ResultSource {
  args: JsonObject;
  ask: Ask | undefined;
  session: Session | undefined;
  conversation(): Conversation;
  completionPage(awaitedMs: number): CompletionPage;
  survey(): Survey;
  keys: IdempotencyKeys;
  /** Called if the tool ran, which it does not for a key that has. */
  executed(): void;
  beginTask: TaskDesk["begin"];
}

/** Runs a tool: asks what the script says to ask, then gives the tool's result or a report. */
export async function callTool(call: ToolCall): Promise<CallToolResult> {
  const { tool, args, values, session } = call;
  if (tool.use) {
    const context = { args, options: tool.options ?? {}, incoming: values.incoming, session };
    const fields = await codedTools[tool.use].run({
      ...context,
      conversation: call.conversation(),
      survey: call.survey(),
    });
    call.executed();
    return report(call, { ...echoOf(args), ...fields });
  }

  if (tool.upstreamName !== undefined) {
    const asked = await askIfScripted(call);
    return asked?.isError
      ? resultOf(call, asked)
      : blank({ content: [] }, { name: tool.upstreamName });
  }

  const key = keyOf(call);
  if (key) return callOnce(call, key);
  const asked = await askIfScripted(call);
  call.executed();
  return resultOf(call, asked);
}

/** Runs a tool unless its key has run, and gives the result of the call that ran the key. */
async function callOnce(call: ToolCall, key: IdempotencyKey): Promise<CallToolResult> {
  const asked = key.ranAs() === undefined ? await askIfScripted(call) : undefined;
  // Looked up again, since a call with the same key may have run while this one was asking.
  const earlier = key.ranAs();
  if (earlier === undefined) {
    call.executed();
    if (asked?.isError) return resultOf(call, asked);
    key.spend(call.values.invocation);
  }
  // Neither arguments nor answers are stored, so a result that has to be made again holds none.
  const values = { ...call.values, invocation: earlier ?? call.values.invocation };
  return resultOf({ ...call, args: {}, values }, undefined);
}

function keyOf({ tool, args, values, keys }: ToolCall): IdempotencyKey | undefined {
  if (tool.idempotencyKey === undefined) return undefined;
  const key = valueAt({ ...values.incoming.params, arguments: args }, tool.idempotencyKey) ?? "";
  return key === "" ? undefined : keys.of(tool.name, key);
}

const askIfScripted = ({ ask, conversation, completionPage }: ToolCall) =>
  ask && askClient(ask, conversation(), completionPage);

function resultOf(call: ToolCall, asked: Asked | undefined): CallToolResult {
  const { tool, values, beginTask } = call;
  if (beginTask && !asked?.isError) return beginTask(tool.name, values.invocation);
  return finalResult(call, call.args, asked);
}

export function finalResult(call: ResultSource, args: JsonObject, asked?: Asked): CallToolResult {
  const { tool, setup, values } = call;
  if (tool.result && !asked?.isError) return ownResult(call);
  const fields = { ...echoOf(args), ...asObject(render(setup.fields, values)), ...asked?.fields };
  return { ...report(call, fields), ...(asked?.isError && { isError: true }) };
}

const echoOf = ({ message }: JsonObject) => (typeof message === "string" ? { message } : {});
