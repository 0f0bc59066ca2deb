import * as z from "zod";
import { show } from "../../core/validate.ts";
import { type Answer, isBodiless, textOf } from "../protocol/answer.ts";
import { milliseconds } from "./fields.ts";
import { lengthOf, piecesOf } from "./generated.ts";

export const MAX_CHUNK_BYTES = 64 * 1024;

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
    keepAliveMs: milliseconds.min(10).optional().describe("A comment after each such silence."),
    keepAliveEvent: eventName
      .optional()
      .describe("An event of this name, in place of the comment."),
    multiline: z.boolean().optional().describe("Indented JSON, on many lines."),
    chunkBytes: z.int().min(1).max(MAX_CHUNK_BYTES).optional(),
    chunkDelayMs: milliseconds.optional(),
    splitCharacters: z
      .boolean()
      .optional()
      .describe("A chunk ends inside each multi-byte character."),
    together: z.boolean().optional().describe("Earlier messages leave with the response."),
    encoding: z.enum(["gzip", "brotli", "zstd", "false_gzip", "false_length"]).optional(),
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
  "keepAliveMs",
] as const;

export const wantsSse = (framing: Framing) =>
  framing.as ? framing.as === "sse" : SSE_FIELDS.some((field) => framing[field] !== undefined);

/** What of a framing a channel has. Its stream is of one form, and is shared by many answers. */
export function forChannel(framing: Framing, transport: "stdio" | "sse"): Framing {
  const { as, encoding, keepAliveMs, keepAliveEvent, ...ofEvents } = framing;
  const { event, extraEvent, comments, priming, retryMs, ...ofLines } = ofEvents;
  return transport === "sse" ? ofEvents : ofLines;
}

/** The client cannot read the messages out of these bytes. */
export const garbles = ({ encoding, event }: Framing) =>
  encoding?.startsWith("false_") || (event ?? "message") !== "message";

/** Nor out of these, where each has to be one line. */
export const garblesLines = ({ multiline, lineEnding }: Framing) =>
  multiline === true || lineEnding === "cr";

/** Whether an answer goes out in other bytes, or other pieces, than it would with no framing. */
export function changesBytes(framing: Framing, { status, body, stream }: Answer): boolean {
  const { as: _, ...fields } = framing;
  if (isBodiless(status) || (!body && !stream)) return false;
  if (!body) {
    const usual: Framing = { lineEnding: "lf", event: "message" };
    return Object.entries(fields).some(
      ([name, value]) => value !== false && value !== Reflect.get(usual, name),
    );
  }
  const text = textOf(body);
  return (
    wantsSse(framing) ||
    fields.encoding !== undefined ||
    textOf(body, fields.multiline) !== text ||
    (fields.splitCharacters === true && /\P{ASCII}/u.test(text)) ||
    ((fields.chunkBytes ?? fields.chunkDelayMs) !== undefined &&
      lengthOf(piecesOf(text)) > (fields.chunkBytes ?? MAX_CHUNK_BYTES))
  );
}
