import * as z from "zod";
import { tryParse } from "../../../core/json.ts";
import { defineEffect } from "../effect.ts";
import { httpStatus } from "../fields.ts";
import { renderHeaders, scriptedHeaders } from "../headers.ts";
import { renderBody } from "../template.ts";

export const reply = defineEffect(
  z
    .strictObject({
      effect: z.literal("reply"),
      status: httpStatus.default(200),
      headers: scriptedHeaders.default({}),
      body: z.string().default(""),
      execute: z.boolean().default(false).describe("Run the tool first."),
    })
    .describe("Replaces the HTTP response."),
  ({ status, headers, body, execute }) => ({
    hidesErrors: true,
    async replace({ values }, healthy) {
      if (execute) await healthy();
      const scripted = renderHeaders(headers, values);
      const text = renderBody(body, values);
      if (text === "") return { status, headers: scripted };
      const type = tryParse(text) === undefined ? "text/plain; charset=utf-8" : "application/json";
      return { status, headers: { "content-type": type, ...scripted }, body: { text } };
    },
  }),
);
