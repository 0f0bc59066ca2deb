import type { CallToolResult } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../../core/json.ts";
import { checkerOf, exampleOf } from "../script/example.ts";
import type { Setup } from "../script/setup.ts";
import { render, type Values } from "../script/template.ts";
import type { ServedTool } from "./lists.ts";
import { hideContent } from "./written-content.ts";

/** What a result is made from. */
export interface ResultSource {
  tool: ServedTool;
  scenarioId: string;
  setup: Setup;
  values: Values;
}

/** The `result` that the script gives the tool. */
export function ownResult(source: ResultSource): CallToolResult {
  const { tool, scenarioId, values } = source;
  const result = asObject(render(tool.result, values));
  const own = result.structuredContent;
  if (tool.structured) {
    result.structuredContent = { ...asObject(own), scenarioId, invocation: values.invocation };
  } else if (own !== undefined) {
    result.structuredContent = fitToListing(own, source);
  }
  return hideContent(result);
}

/** Says which call this was. A tool with an outputSchema of its own adds a value that fits it. */
export function report(source: ResultSource, fields: JsonObject): CallToolResult {
  const { tool, scenarioId, setup, values } = source;
  const content = { scenarioId, invocation: values.invocation, ...fields };
  const schema = tool.structured ? undefined : tool.outputSchema;
  const reportFits = setup.structured && (!schema || checkerOf(schema)(content));
  const example = schema && !reportFits ? exampleOf(schema) : undefined;
  if (example === undefined) {
    const structuredContent = fitToListing(content, source);
    return { content: [asText(content)], ...(setup.structured && { structuredContent }) };
  }
  const structuredContent = fitToListing(example, source);
  return { content: [asText(content), asText(structuredContent)], structuredContent };
}

/** To a legacy client, the SDK lists a schema that is not an object's as the field "result". */
export function fitToListing(
  value: unknown,
  { tool: { outputSchema }, values }: Pick<ResultSource, "tool" | "values">,
): unknown {
  const wrapped =
    values.incoming.era === "legacy" && outputSchema && outputSchema.type !== "object";
  return wrapped ? { result: value } : value;
}

const asText = (value: unknown) => ({ type: "text" as const, text: JSON.stringify(value) });
