import * as z from "zod";
import { asObject, asString, isObject, tryParse } from "../../json.ts";
import type { Payload, StreamItem } from "../../protocol/answer.ts";
import { defineEffect } from "../effect.ts";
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
      .describe("Added to the JSON in a tool result's first text block."),
    status: httpStatus.optional(),
    headers: scriptedHeaders.default({}),
  })
  .describe("Patches the JSON-RPC response, or the request before the healthy server sees it.");

type Edit = z.output<typeof schema>;

export const edit = defineEffect(schema, (effect) => {
  if (effect.on === "request")
    return { rewrite: (body, { values }) => patch(body, effect, values) };
  const pointers = [...Object.keys(effect.set), ...effect.remove];
  return {
    needsResult: effect.fields !== undefined || pointers.some((it) => /^\/result(\/|$)/.test(it)),
    bend(answer, { values }) {
      const bend = (payload: Payload): Payload => {
        const response = "json" in payload ? payload.json : tryParse(payload.text);
        if (response === undefined) return payload;
        const json = patch(response, effect, { ...values, response });
        return json === undefined ? { text: "" } : { json };
      };
      return {
        ...answer,
        status: effect.status ?? answer.status,
        headers: { ...answer.headers, ...renderHeaders(effect.headers, values) },
        ...(answer.body && { body: bend(answer.body) }),
        ...(answer.stream && { stream: bendResponse(answer.stream, bend) }),
      };
    },
  };
});

async function* bendResponse(
  items: AsyncIterable<StreamItem>,
  bend: (payload: Payload) => Payload,
) {
  for await (const item of items) {
    yield item.kind === "response" ? { ...item, payload: bend(item.payload) } : item;
  }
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
  const report = tryParse(asString(valueAt(message, "/result/content/0/text")) ?? "");
  if (!isObject(report)) {
    return withValue(message, "/result/content/-", { type: "text", text: JSON.stringify(fields) });
  }
  const text = JSON.stringify({ ...report, ...asObject(fields) });
  return withValue(message, "/result/content/0/text", text);
}
