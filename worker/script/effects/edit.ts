import * as z from "zod";
import {
  asObject,
  asString,
  deeperThan,
  isObject,
  tryParse,
  weightOf,
} from "../../../core/json.ts";
import { byteSize, figure, limits } from "../../../core/limits.ts";
import { parseAsWritten } from "../../../core/numbers.ts";
import { Problem } from "../../../core/problem.ts";
import { jsonOf, mapResponse } from "../../protocol/answer.ts";
import { isOnChannel } from "../../protocol/incoming.ts";
import { defineEffect, type EffectContext } from "../effect.ts";
import { httpStatus, jsonObject, jsonPointer } from "../fields.ts";
import { renderHeaders, scriptedHeaders } from "../headers.ts";
import { valueAt, without, withValue } from "../pointer.ts";
import { render, type Values } from "../template.ts";

const schema = z
  .strictObject({
    effect: z.literal("edit"),
    on: z.enum(["response", "request"]).default("response"),
    set: z.record(jsonPointer, z.unknown()).default({}),
    remove: z.array(jsonPointer).default([]),
    fields: jsonObject
      .optional()
      .describe(
        "Added to the JSON in a tool result's first text block, and to its structured copy.",
      ),
    status: httpStatus.optional(),
    headers: scriptedHeaders.default({}),
  })
  .describe("Patches the JSON-RPC response, or the request before the healthy server sees it.");

type Edit = z.output<typeof schema>;

export const edit = defineEffect(schema, (effect) => {
  if (effect.on === "request") {
    return {
      rewrite(body, context) {
        const patched = withinLimits(patch(body, effect, context.values), context);
        if (differ(body, patched)) context.strike();
        return patched;
      },
    };
  }
  const pointers = [...Object.keys(effect.set), ...effect.remove];
  const meantForErrors = pointers.length > 0 && pointers.every((it) => it.startsWith("/error/"));
  return {
    editsResponse: true,
    needsResult: effect.fields !== undefined || pointers.some((it) => /^\/result(\/|$)/.test(it)),
    hidesErrors: !meantForErrors || effect.fields !== undefined,
    alter(answer, context) {
      const { values, strike } = context;
      const status = effect.status ?? answer.status;
      const scripted = renderHeaders(effect.headers, values);
      const headers = { ...answer.headers, ...scripted };
      const changesHead = status !== answer.status || differ(headers, answer.headers);
      const hasHead = !isOnChannel(values.incoming);
      if (changesHead && hasHead) strike();
      const typed = hasHead && "content-type" in scripted && { onTypeKept: strike };
      return mapResponse({ ...answer, status, headers, ...typed }, (payload) => {
        const response = jsonOf(payload);
        if (response === undefined) return payload;
        const json = withinLimits(patch(response, effect, { ...values, response }), context);
        if (!differ(json, response)) return payload;
        strike();
        return json === undefined ? { text: "" } : { json };
      });
    },
  };
});

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);

/** An edit can put a message inside itself, so a few of them can make one of any size or depth. */
function withinLimits(message: unknown, { allowance, holds }: EffectContext): unknown {
  if (deeperThan(message, limits.editDepth)) {
    const text = `The script's edits nest a message more than ${figure(limits.editDepth)} deep. Use {{nest:N}} for deep values.`;
    throw new Problem(413, "too_deep", text);
  }
  const weight = weightOf(message);
  allowance.editBytes -= weight;
  if (allowance.editBytes < 0) {
    const text = `The script's edits make more than ${byteSize(limits.editBytes)} of messages for one request. Use fewer, or {{fill:N}} for large values.`;
    throw new Problem(413, "too_large", text);
  }
  holds(weight);
  return message;
}

function patch(message: unknown, { fields, set, remove }: Edit, values: Values): unknown {
  let patched = fields ? addFields(message, render(fields, values)) : message;
  // Rendered together, so that one budget covers them all.
  for (const [pointer, value] of Object.entries(asObject(render(set, values)))) {
    patched = withValue(patched, pointer, value);
  }
  return remove.reduce(without, patched);
}

/** A result whose text is not a JSON object gets the fields as a block of their own. */
function addFields(message: unknown, fields: unknown): unknown {
  if (!Array.isArray(valueAt(message, "/result/content"))) return message;
  const report = tryParse(
    asString(valueAt(message, "/result/content/0/text")) ?? "",
    parseAsWritten,
  );
  if (!isObject(report)) {
    return withValue(message, "/result/content/-", { type: "text", text: JSON.stringify(fields) });
  }
  const extended = { ...report, ...asObject(fields) };
  const patched = withValue(message, "/result/content/0/text", JSON.stringify(extended));
  // A client may pass on either of two copies, so they must stay the same.
  const isCopied = !differ(valueAt(message, "/result/structuredContent"), report);
  return isCopied ? withValue(patched, "/result/structuredContent", extended) : patched;
}
