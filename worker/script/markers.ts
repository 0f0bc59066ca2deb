import { asObject, isObject, type JsonObject, tryParse } from "../../core/json.ts";
import type { Marker } from "../../core/marker.ts";
import { randomId } from "../seal.ts";
import { withShortFills } from "./generated.ts";

/**
 * Markers: a random word at the end of each part of a tool's answer, a resource or a prompt. Whether
 * a client passed that part on, and all of it, can then be seen with no knowledge of its format.
 */

const MARKED_BLOCKS = 32;

/** The base64 of twelve hexadecimal digits, so it can stand in text and in binary data alike. */
const newWord = () => btoa(randomId(6));

/**
 * A response with its markers, which are added to `markers`. `closedStructure` says that the
 * tool's own schema governs its structured content, which a further field could break.
 */
export function mark(response: unknown, markers: Marker[], closedStructure: boolean): unknown {
  if (Array.isArray(response)) return response.map((one) => mark(one, markers, closedStructure));
  if (!isObject(response)) return response;
  const { result, error } = response;
  // The extension's task holds its call's result or error as a response does.
  if (isObject(result) && "taskId" in result)
    return { ...response, result: mark(result, markers, closedStructure) };
  return {
    ...response,
    ...(isObject(result) && { result: markResult(result, markers, closedStructure) }),
    ...(isObject(error) && { error: markField(error, "message", "error", markers, inText) }),
  };
}

function markResult(result: JsonObject, markers: Marker[], closedStructure: boolean): JsonObject {
  const { content, contents, messages, structuredContent } = result;
  const copy = JSON.stringify(structuredContent);
  const word =
    isObject(structuredContent) && !closedStructure && !("marker" in structuredContent)
      ? newWord()
      : undefined;
  const markBlockAt = (block: JsonObject) => {
    if (copy === undefined || block.text !== copy) return markBlock(block, markers);
    // A text copy stays a copy, so a client that passes on either form has lost nothing.
    return word ? markField(block, "text", "text", markers, inText, word) : block;
  };
  const marked = {
    ...result,
    ...(Array.isArray(content) && { content: markEach(content, markBlockAt) }),
    ...(Array.isArray(contents) && {
      contents: markEach(contents, (item) => markContents(item, "text", markers)),
    }),
    ...(Array.isArray(messages) && {
      messages: markEach(messages, (it) =>
        isObject(it.content) ? { ...it, content: markBlock(it.content, markers) } : it,
      ),
    }),
  };
  if (!word) return marked;
  markers.push({ part: "structured", word });
  return { ...marked, structuredContent: { ...asObject(structuredContent), marker: word } };
}

function markBlock(block: JsonObject, markers: Marker[]): JsonObject {
  const { type, resource } = block;
  if (type === "text") return markField(block, "text", type, markers, inText);
  if (type === "image" || type === "audio")
    return markField(block, "data", type, markers, inBase64);
  if (type === "resource_link") return markField(block, "name", type, markers, inText);
  if (type !== "resource" || !isObject(resource)) return block;
  return { ...block, resource: markContents(resource, type, markers) };
}

/** `part` is what its marker is called if it is a text. */
const markContents = (contents: JsonObject, part: Marker["part"], markers: Marker[]) =>
  "blob" in contents
    ? markField(contents, "blob", "blob", markers, inBase64)
    : markField(contents, "text", part, markers, inText);

const markEach = (items: unknown[], markOne: (item: JsonObject) => JsonObject) =>
  items.map((item, index) => (isObject(item) && index < MARKED_BLOCKS ? markOne(item) : item));

/** Gives the text with the word in it, or undefined if it has no place for one. */
type Insert = (text: string, word: string, owner: JsonObject) => string | undefined;

function markField(
  owner: JsonObject,
  field: string,
  part: Marker["part"],
  markers: Marker[],
  insert: Insert,
  word = newWord(),
): JsonObject {
  const text = owner[field];
  const marked = typeof text === "string" ? insert(text, word, owner) : undefined;
  if (marked === undefined) return owner;
  markers.push({ part, word });
  return { ...owner, [field]: marked };
}

/** An application may parse a text that is JSON, so that must stay JSON of the same shape. */
const inText: Insert = (text, word) => {
  const json = tryParse(text);
  if (json === undefined) return `${text} ${word}`;
  if (!isObject(json) || "marker" in json) return undefined;
  const comma = Object.keys(json).length > 0 ? "," : "";
  return `${text.slice(0, text.lastIndexOf("}"))}${comma}"marker":"${word}"}`;
};

/** Decoders pass over bytes after the end of an image or a sound. XML needs them in a comment. */
const inBase64: Insert = (data, word, { mimeType }) => {
  const lastGroup = data.slice(-4);
  if (withShortFills(data).length % 4 !== 0 || !/^[A-Za-z0-9+/]{2,4}={0,2}$/.test(lastGroup))
    return undefined;
  const whole = data.slice(0, -4) + btoa(atob(lastGroup).padEnd(3));
  const isXml = /[+/]xml\b/.test(String(mimeType));
  return isXml ? whole + btoa(" <!-- ") + word + btoa("-->") : whole + word;
};
