import * as z from "zod";
import { asObject, isObject } from "../../core/json.ts";
import { countOrAlways, jsonObject, longText, milliseconds } from "./fields.ts";

export const webUrl = z.url({ protocol: /^https?$/ }).max(2000);

const timeoutMs = milliseconds.default(300_000);

const requestedSchema = jsonObject.refine(
  ({ type, properties }) =>
    type === "object" &&
    isObject(properties) &&
    Object.values(asObject(properties)).every(isObject),
  {
    error:
      'This is not a form. Give {"type": "object", "properties": {"name": {"type": "string"}}}, and break it with an edit effect if you want it broken.',
  },
);

const form = z.strictObject({
  kind: z.literal("form"),
  message: longText,
  title: longText.default("Reason"),
  maxLength: z.int().min(1).max(10_000).default(200),
  required: z.boolean().default(true),
  schema: requestedSchema
    .optional()
    .describe("A whole requestedSchema, in place of the one field."),
  stateless: z.boolean().default(false).describe("A modern client is given no requestState."),
  timeoutMs,
});
const roots = z.strictObject({ kind: z.literal("roots"), timeoutMs });
const sampling = z.strictObject({ kind: z.literal("sampling"), message: longText, timeoutMs });

/** Questions that their answers settle, with no page to visit and no round to count. */
export const plainQuestions = z
  .array(z.discriminatedUnion("kind", [form, roots, sampling]))
  .max(10);

export const questionSchema = z.discriminatedUnion("kind", [
  form,
  z.strictObject({
    kind: z.literal("url"),
    message: longText,
    url: webUrl.optional().describe("Without one, a page of the run's own."),
    visitWaitMs: milliseconds
      .default(5000)
      .describe("How long to wait for that page to be opened."),
    timeoutMs,
  }),
  roots,
  sampling,
  z.strictObject({ kind: z.literal("state"), rounds: countOrAlways(1000).default(1) }),
  z.strictObject({
    kind: z.literal("several"),
    questions: plainQuestions.min(2).describe("They are put together."),
  }),
]);

export type Ask = z.output<typeof questionSchema>;
export type PlainAsk = z.output<typeof plainQuestions>[number];

export const isStateless = (ask: Ask | undefined) => ask?.kind === "form" && ask.stateless;
