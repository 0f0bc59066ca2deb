import * as z from "zod";
import { countOrAlways, longText, milliseconds } from "./fields.ts";

export const webUrl = z.url({ protocol: /^https?$/ }).max(2000);

const timeoutMs = milliseconds.default(300_000);

export const questionSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("form"),
    message: longText,
    title: longText.default("Reason"),
    maxLength: z.int().min(1).max(10_000).default(200),
    required: z.boolean().default(true),
    timeoutMs,
  }),
  z.strictObject({
    kind: z.literal("url"),
    message: longText,
    url: webUrl.optional().describe("Without one, a page of the run's own."),
    visitWaitMs: milliseconds
      .default(5000)
      .describe("How long to wait for that page to be opened."),
    timeoutMs,
  }),
  z.strictObject({ kind: z.literal("roots"), timeoutMs }),
  z.strictObject({ kind: z.literal("sampling"), message: longText, timeoutMs }),
  z.strictObject({ kind: z.literal("state"), rounds: countOrAlways(1000).default(1) }),
]);

export type Ask = z.output<typeof questionSchema>;
