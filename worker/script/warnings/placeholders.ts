import { isObject } from "../../../core/json.ts";
import { nearMiss } from "../../../core/suggest.ts";
import { show } from "../../../core/validate.ts";
import { hasPlaceholder, PLACEHOLDER_NAMES } from "../template.ts";
import type { Warnings } from "./reading.ts";

/** An escape, or what looks like a placeholder. JSON that is nested in a text does not. */
const CANDIDATE = /\{\{\{\{|\{\{\s*([A-Za-z][\w.:/-]{0,200})\s*\}\}/g;

/** Where a text stands: the effect that it belongs to, and whether its rule has `forMs`. */
export interface Place {
  effect?: string;
  hasWindow?: boolean;
}

/** Placeholders in `value` that are sent as they are, or that have no value in this place. */
export function* warnOfPlaceholders(value: unknown, path: string, place: Place = {}): Warnings {
  if (typeof value === "string") {
    for (const [whole, name] of value.matchAll(CANDIDATE)) {
      const message =
        name && (hasPlaceholder(whole) ? outOfPlace(name, value, place) : unknown(name));
      if (message) yield { path, message: `${show(whole)} ${message}` };
    }
  } else if (Array.isArray(value) || isObject(value)) {
    for (const [key, child] of Object.entries(value)) {
      yield* warnOfPlaceholders(child, `${path}.${key}`, place);
    }
  }
}

function unknown(name: string): string {
  const meant = /^(fill|nest|bytes)\b/.test(name)
    ? "{{fill:N}}, {{nest:N}} or {{bytes:HEX}}"
    : nearMiss(name, PLACEHOLDER_NAMES)?.replace(/.+/, "{{$&}}");
  const remedy = meant ? `Did you mean ${meant}?` : "If that is meant, write {{{{ for its {{.";
  return `is no placeholder, and is sent as it is. ${remedy}`;
}

function outOfPlace(name: string, text: string, { effect, hasWindow }: Place): string | undefined {
  if (name === "response" && effect !== "edit" && effect !== "inject") {
    return "is null here. It works in edit and inject.";
  }
  if ((name === "index" || name === "remaining") && effect !== "inject") {
    return "is always 1 here. It works in inject, and {{invocation}} counts calls.";
  }
  if ((name === "secondsLeft" || name === "windowEndDate") && !hasWindow) {
    return 'has no window to tell of. It works in a rule with "forMs".';
  }
  if (name.startsWith("nest:") && text !== `{{${name}}}` && effect !== "reply") {
    return "breaks the JSON unless it is a whole string. Remove the text around it.";
  }
  return undefined;
}
