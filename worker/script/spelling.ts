/** Other ways to write the same JSON. */

import { isObject } from "../../core/json.ts";
import type { Payload } from "../protocol/answer.ts";

export interface Spelling {
  multiline?: boolean | undefined;
  spaces?: boolean | undefined;
  reverseKeys?: boolean | undefined;
  escapes?: boolean | undefined;
}

/** Serializers escape all of these but "_", which is here so that every message has an escape. */
const ESCAPED = /[^\0-~]|[/<>&'=_]/g;

const escaped = (character: string) =>
  character === "/" ? "\\/" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const reversed = (_: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).reverse()) : value;

/** A payload that is text goes out as it is. */
export function spell(payload: Payload, spelling: Spelling): string {
  if ("text" in payload) return payload.text;
  const { multiline, spaces, reverseKeys, escapes } = spelling;
  const indent = multiline || spaces ? 1 : undefined;
  const json = JSON.stringify(payload.json, reverseKeys ? reversed : undefined, indent);
  const spaced = spaces ? ` ${multiline ? json : json.replace(/\n */g, " ")}\t` : json;
  return escapes ? spaced.replace(ESCAPED, escaped) : spaced;
}
