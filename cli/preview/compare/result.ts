/** What the model was not told of a tool's result. */

import { isDeepStrictEqual } from "node:util";
import { base64In } from "../../../core/base64.ts";
import { asObject, asString, isObject, type JsonObject, tryParse } from "../../../core/json.ts";
import { figure } from "../../../core/limits.ts";
import { withPlainNumbers } from "../../../core/numbers.ts";
import { quoted } from "../../../findings/words.ts";
import { objectsIn, type ToolAnswer } from "../../agents/model/api.ts";
import { listSome } from "../../report/words.ts";
import type { Loss } from "../causes.ts";
import { gapsIn, keptOf, wordsOf } from "./passage.ts";

const MAX_WORDS = 8;

/** `inCode` says that our own script got the result, and printed it as JSON. */
export function lossesInResult(
  sent: JsonObject,
  answer: ToolAnswer,
  { tool, inCode }: { tool: string; inCode: boolean },
): Loss[] {
  const told = answer.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  const blocks = objectsIn(sent.content)
    .filter(isForModel)
    .map((block) => ({ ...block, ...asObject(block.resource) }));
  const texts = blocks.flatMap(({ text }) => (typeof text === "string" ? text : []));
  const files = blocks.filter((block) => dataOf(block));
  const asText = files.filter((block) => told.includes(dataOf(block).slice(0, 64)));

  const base64 = inCode
    ? base64In(texts.join("\n"))
    : (base64In(told) ?? asText.map(dataOf).join(""));
  const mediaCount = answer.parts.filter(({ type }) => type === "media").length;
  const dropped = [
    ...files.filter((block) => !asText.includes(block)).slice(mediaCount),
    ...blocks.filter(({ type, uri }) => type === "resource_link" && gapsIn(told)(`${uri}`)),
  ].map(({ type, mimeType }) => (type === "resource_link" ? "a link" : `${mimeType ?? "a file"}`));
  const isUnmarked = sent.isError === true && !answer.flagged && !/error|fail/i.test(told);

  const lostWords = lossOfWords(texts, sent.structuredContent, told, tool);
  if (lostWords && answer.flagged && !sent.isError && !sent.error)
    return [{ cause: "result_refused", detail: `told the model ${quoted(told)}` }];

  const losses: (Loss | undefined | false)[] = [
    lostWords,
    !!base64 && {
      cause: "base64_as_text",
      detail: `told the model ${figure(base64.length)} characters of base64`,
    },
    dropped.length > 0 && {
      cause: "result_block_dropped",
      detail: `did not pass on ${[...new Set(dropped)].join(", ")}`,
    },
    isUnmarked && {
      cause: "result_error_unmarked",
      detail: "did not say that the call had failed",
    },
  ];
  return losses.filter((loss) => !!loss);
}

/** A server can mark a block as meant only for the user. */
function isForModel({ annotations }: JsonObject): boolean {
  const { audience } = asObject(annotations);
  return !Array.isArray(audience) || audience.length === 0 || audience.includes("assistant");
}

const dataOf = ({ data, blob }: JsonObject) => asString(data ?? blob) ?? "";

/** Either of the text and the structured content will do, if it has all that the other says. */
function lossOfWords(
  texts: string[],
  structured: unknown,
  told: string,
  tool: string,
): Loss | undefined {
  const toldWords = new Set(wordsOf(told));
  const hasStructure =
    structured !== undefined &&
    leavesOf(structured)
      .flatMap(wordsOf)
      .every((word) => toldWords.has(word));
  if (hasStructure) {
    // The model knows what it has called, so "Ticket 7" from get_ticket says no more than the id.
    const words = unknownWords(texts, structured, `${told} ${tool}`);
    const some = listSome(
      words.map((word) => quoted(word)),
      MAX_WORDS,
    );
    const detail = `passed on only the structured content, which lacks ${some}`;
    return words.length > 0 ? { cause: "result_text_dropped", detail } : undefined;
  }

  const gapOf = gapsIn(told);
  const joined = texts.join("");
  const total = joined.length;
  const kept = texts.reduce((sum, text) => sum + keptOf(text, gapOf(text)), 0);
  if (kept < total)
    return {
      cause: "result_cut",
      detail: `passed on ${figure(kept)} of ${figure(total)} characters${kept > 0 ? "" : `, and told the model ${quoted(told)}`}`,
    };
  const mergesWords = texts.some((text, at) =>
    /^[\p{L}\p{N}]{2}$/u.test(`${texts[at - 1]?.slice(-1) ?? ""}${text.slice(0, 1)}`),
  );
  if (mergesWords && told.includes(joined))
    return { cause: "result_blocks_joined", detail: `told the model ${quoted(joined)}` };
  if (structured === undefined) return undefined;
  return {
    cause: "result_structure_dropped",
    detail: "did not pass on all of the structured content",
  };
}

/** The words of the texts that are nowhere in `known`. Their order and their case do not count. */
function unknownWords(texts: string[], structured: unknown, known: string): string[] {
  // The key "dueDate" also stands for the label "Due date".
  const spaced = known.replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  const has = new Set(wordsOf(`${known} ${spaced}`).map((word) => word.toLowerCase()));
  const repeats = (text: string) => isDeepStrictEqual(tryParse(text), withPlainNumbers(structured));
  const words = texts.filter((text) => !repeats(text)).flatMap(wordsOf);
  return [...new Set(words.filter((word) => !has.has(word.toLowerCase())))];
}

/** The values in some JSON, without its keys. */
function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).flatMap(leavesOf);
  return value === null ? [] : [`${withPlainNumbers(value)}`];
}
