import { asObject, asString, type JsonObject } from "../../../core/json.ts";
import type { Connection } from "../../servers/connection.ts";
import type { CheckAttempt } from "../bar.ts";
import { matches } from "../matches.ts";
import { whyUnlisted } from "../server-check.ts";
import type { Step } from "./config.ts";
import { attemptOf, describeReply, probe, type Reply } from "./probe.ts";

/** A connection on which steps are taken, and the tools that it listed. */
export interface Stage {
  connection: Connection;
  tools: JsonObject[];
  timeoutMs: number;
}

export const nameOfStep = ({ tool, resource, prompt }: Step) =>
  `${tool?.name ?? resource ?? prompt?.name}`;

export async function takeStep(step: Step, stage: Stage): Promise<CheckAttempt> {
  const { connection, tools } = stage;
  const reply = await probe(connection, () => send(step, stage));
  const unmet = unmetBy(reply, step.expected ?? {}, (text) => connection.quote(text));
  const names = tools.map(({ name }) => `${name}`);
  const unlisted = step.tool && whyUnlisted(step.tool, names, reply.outcome, unmet.length === 0);
  return attemptOf(reply, [...unmet, unlisted]);
}

async function send(
  { tool, resource, prompt }: Step,
  { connection, tools, timeoutMs: timeout }: Stage,
) {
  const { client } = connection;
  if (resource !== undefined)
    return client.request({ method: "resources/read", params: { uri: resource } }, { timeout });
  const { name = "", arguments: given } = tool ?? prompt ?? {};
  const params = { name, arguments: given ?? {} };
  if (prompt) return client.request({ method: "prompts/get", params }, { timeout });
  return connection.callTool(
    params,
    { timeout },
    tools.find((it) => it.name === name),
  );
}

function unmetBy(
  reply: Reply,
  expected: NonNullable<Step["expected"]>,
  quote: (text: string) => string,
): string[] {
  const { errorCode, structured, text: { equals, contains, matches: pattern } = {} } = expected;
  const outcomes = expected.outcome ?? [errorCode === undefined ? "success" : "protocol_error"];
  const text = reply.result ? textOf(reply.result) : (reply.errorMessage ?? reply.cause ?? "");
  const show = (value: unknown) => quote(JSON.stringify(value) ?? "nothing");
  if (!outcomes.includes(reply.outcome)) {
    const seen = reply.result ? show(text) : describeReply(reply);
    return [`expected ${outcomes.join(" or ")}, observed ${reply.outcome}: ${seen}`];
  }
  const { structuredContent } = reply.result ?? {};
  return [
    errorCode !== undefined &&
      errorCode !== reply.errorCode &&
      `errorCode: expected ${errorCode}, observed ${reply.errorCode ?? "none"}`,
    equals !== undefined &&
      equals.trim() !== text.trim() &&
      `text: expected ${show(equals)}, observed ${show(text)}`,
    contains !== undefined &&
      !text.includes(contains) &&
      `text: expected it to contain ${show(contains)}, observed ${show(text)}`,
    pattern?.test(text) === false &&
      `text: expected it to match ${pattern}, observed ${show(text)}`,
    structured !== undefined &&
      !matches(structured, structuredContent) &&
      `structured: expected ${show(structured)}, observed ${show(structuredContent)}`,
  ].filter((reason) => reason !== false);
}

/** All the text of a tool's result, a resource or a prompt, with a line feed between its parts. */
function textOf({ content, contents, messages }: JsonObject): string {
  const ofPrompt = [messages].flat().map((message) => asObject(message).content);
  const parts = [content, contents, ofPrompt].flat();
  return parts.flatMap((part) => asString(asObject(part).text) ?? []).join("\n");
}
