import { isObject } from "../../core/json.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { without } from "../script/pointer.ts";

/**
 * What makes two requests the same, as text: not their id, their `_meta`, the leg of their round
 * trip, the order of their keys, or what the pointers in `ignored` lead to.
 */
export function identityOf({ kind, method, params }: Incoming, ignored: string[]): string {
  const { _meta, requestState, inputResponses, ...rest } = params;
  // A call with no arguments is the same as one with none in them.
  const given = ignored.reduce<unknown>(without, { arguments: {}, ...rest });
  return JSON.stringify([kind, method, given], (_, value: unknown) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}
