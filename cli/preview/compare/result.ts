/** What the model was not told of a tool's result. */

import { isDeepStrictEqual } from "node:util";
import { base64In } from "../../../core/base64.ts";
import { asObject, isObject, type JsonObject, tryParse } from "../../../core/json.ts";
import { figure } from "../../../core/limits.ts";
import { withPlainNumbers } from "../../../core/numbers.ts";
import { objectsIn, type ToolAnswer } from "../../agents/model/api.ts";
import type { Loss } from "../causes.ts";
import { gapsIn, keptOf, wordsOf } from "./passage.ts";

/** `inCode` says that our own script got the result, and printed it as JSON. */
export function lossesInResult(sent: JsonObject, answer: ToolAnswer, inCode: boolean): Loss[] {
  const told = answer.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  const toldWords = new Set(wordsOf(told));
  const hasAllOf = (value: unknown) =>
    leavesOf(value)
      .flatMap(wordsOf)
      .every((word) => toldWords.has(word));
  const gapOf = gapsIn(told);
  const blocks = objectsIn(sent.content).map((it) => ({ ...it, ...asObject(it.resource) }));
  const { structuredContent: structured } = sent;
  const hasStructure = structured !== undefined && hasAllOf(structured);
  const losses: Loss[] = [];

  const texts = blocks.flatMap(({ text }) => (typeof text === "string" ? text : []));
  // A text that only repeats the structured content is there if that is, in whatever order.
  const lost = texts.filter(
    (text) =>
      gapOf(text) &&
      !(hasStructure && isDeepStrictEqual(tryParse(text), withPlainNumbers(structured))),
  );
  const total = texts.join("").length;
  const kept = total - lost.reduce((sum, text) => sum + text.length - keptOf(text, gapOf(text)), 0);
  if (lost.length > 0 && hasStructure)
    losses.push({
      cause: "result_text_dropped",
      detail: "passed on the structured content without the text",
    });
  else if (lost.length > 0)
    losses.push({
      cause: "result_cut",
      detail: `passed on ${figure(kept)} of ${figure(total)} characters`,
    });
  else if (structured !== undefined && !hasStructure)
    losses.push({
      cause: "result_structure_dropped",
      detail: "passed on the text without the structured content",
    });

  const base64 = base64In(inCode ? texts.join("\n") : told);
  const media = answer.parts.filter((part) => part.type === "media");
  const isInText = (data: unknown) => typeof data === "string" && told.includes(data.slice(0, 64));
  const files = blocks.filter(({ data, blob }) => data ?? blob);
  const asText = files.filter(({ data, blob }) => isInText(data ?? blob));
  if (base64 || (asText.length > 0 && !inCode)) {
    const length = base64?.length ?? asText.map(({ data, blob }) => data ?? blob).join("").length;
    losses.push({
      cause: "base64_as_text",
      detail: `told the model ${figure(length)} characters of base64`,
    });
  }
  const dropped = [
    ...files
      .filter((block) => !asText.includes(block))
      .slice(media.length)
      .map(({ mimeType }) => `${mimeType ?? "a file"}`),
    ...blocks
      .filter(({ type, uri }) => type === "resource_link" && gapOf(`${uri}`))
      .map(() => "a link"),
  ];
  if (dropped.length > 0)
    losses.push({
      cause: "result_block_dropped",
      detail: `did not pass on ${[...new Set(dropped)].join(", ")}`,
    });

  if (sent.isError === true && !answer.flagged && !/error|fail/i.test(told))
    losses.push({ cause: "result_error_unmarked", detail: "did not say that the call had failed" });
  return losses;
}

/** The values in some JSON, without its keys. */
function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).flatMap(leavesOf);
  return value === null ? [] : [`${withPlainNumbers(value)}`];
}
