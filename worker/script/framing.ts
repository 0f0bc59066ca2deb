import * as z from "zod";
import { show } from "../validate.ts";
import { milliseconds } from "./fields.ts";

const eventName = z.string().regex(/^[\w.-]{1,64}$/, {
  error: ({ input }) => `Got ${show(input)}. Give 1 to 64 letters, digits, ".", "-" or "_".`,
});

/** No field has a default, so that several `frame` effects add up. */
export const frameSchema = z
  .strictObject({
    effect: z.literal("frame"),
    as: z.enum(["json", "sse"]).optional().describe("Implied by any field that only SSE has."),
    lineEnding: z.enum(["lf", "crlf", "cr"]).optional(),
    event: eventName.nullable().optional().describe("The event's name. null leaves the line out."),
    extraEvent: eventName.optional().describe("An event of this name comes first."),
    comments: z.boolean().optional().describe("Comment lines before and inside each event."),
    priming: z.boolean().optional().describe("An event with an id and empty data comes first."),
    retryMs: milliseconds.optional().describe("The stream's `retry` field."),
    multiline: z.boolean().optional().describe("Indented JSON, on many lines."),
    chunkBytes: z.int().min(1).max(65_536).optional(),
    chunkDelayMs: milliseconds.optional(),
    splitCharacters: z
      .boolean()
      .optional()
      .describe("A chunk ends inside each multi-byte character."),
    encoding: z.enum(["gzip", "false_gzip"]).optional(),
  })
  .describe("The same messages in other bytes.");

export type Framing = Omit<z.output<typeof frameSchema>, "effect">;

export const SSE_FIELDS = [
  "lineEnding",
  "event",
  "extraEvent",
  "comments",
  "priming",
  "retryMs",
] as const;

export const wantsSse = (framing: Framing) =>
  framing.as ? framing.as === "sse" : SSE_FIELDS.some((field) => framing[field] !== undefined);
