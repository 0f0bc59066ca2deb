import { asObject, isObject } from "../../../core/json.ts";
import type { Told } from "../../../findings/from/model.ts";

const DATA_URL = /^data:([^;,]*)[^,]*,/;

/**
 * The parts of a message's content, in any of the APIs. A block of an unknown kind is kept as its
 * JSON, because whatever is left out here would seem to have been lost by the agent.
 */
export function partsOf(content: unknown): Told[] {
  if (content === undefined || content === null) return [];
  if (typeof content === "string") return [{ type: "text", text: content }];
  if (Array.isArray(content)) return content.flatMap(partsOf);
  const block = asObject(content);
  if (typeof block.text === "string") return partsOf(block.text);

  const url = isObject(block.image_url) ? block.image_url.url : block.image_url;
  if (typeof url === "string") {
    const [head = "", mimeType = "image"] = DATA_URL.exec(url) ?? [];
    return [{ type: "media", mimeType, data: url.slice(head.length) }];
  }
  const { data, ...about } = asObject(block.source ?? block.inlineData ?? block.input_audio);
  if (typeof data !== "string") return partsOf(JSON.stringify(content));
  const mimeType = about.media_type ?? about.mimeType ?? about.mime_type ?? "audio";
  return [{ type: "media", mimeType: String(mimeType), data }];
}

/** OpenAI's APIs have no flag for an error, so Pydantic AI, for one, sends `{"error": "…"}` in its place. */
export const isWrappedError = (content: unknown): boolean =>
  typeof content === "string" && /^\{"error": ?"([^"\\]|\\.){0,10000}"\}$/.test(content);
