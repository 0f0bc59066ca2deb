import * as z from "zod";
import { offers } from "../../core/codings.ts";
import { show } from "../../core/validate.ts";
import { type Answer, isBodiless, textOf } from "../protocol/answer.ts";
import { milliseconds } from "./fields.ts";
import { lengthOf, piecesOf } from "./generated.ts";
import { spell } from "./spelling.ts";

export const MAX_CHUNK_BYTES = 64 * 1024;

const ENCODING_NAMES = ["gzip", "deflate", "brotli", "zstd", "false_gzip", "false_length"] as const;

/** What Content-Encoding says. */
export const CODINGS: Record<(typeof ENCODING_NAMES)[number], string> = {
  gzip: "gzip",
  deflate: "deflate",
  brotli: "br",
  zstd: "zstd",
  false_gzip: "gzip",
  false_length: "gzip",
};

const eventName = z.string().regex(/^[\w.-]{1,64}$/, {
  error: ({ input }) => `Got ${show(input)}. Give 1 to 64 letters, digits, ".", "-" or "_".`,
});

const typeParameters = z
  .string()
  .max(128)
  .regex(/^( ?; ?[\w-]+=([\w.-]+|"[\w.-]+"))+$/, {
    error: ({ input }) => `Got ${show(input)}. Give parameters such as "; charset=utf-8".`,
  });

const flag = (meaning: string) => z.boolean().optional().describe(meaning);

/** No field has a default, so that several `frame` effects add up. */
export const frameSchema = z
  .strictObject({
    effect: z.literal("frame"),
    as: z.enum(["json", "sse"]).optional().describe("Implied by any field that only SSE has."),
    lineEnding: z.enum(["lf", "crlf", "cr"]).optional(),
    event: eventName.nullable().optional().describe("The event's name. null leaves the line out."),
    extraEvent: eventName.optional().describe("An event of this name comes first."),
    comments: flag("Comment lines before and inside each event."),
    ids: flag("Each event has an id, outside a session too."),
    dataFirst: flag("The data lines of an event come before its others."),
    noSpace: flag("No space follows the colon of a field."),
    byteOrderMark: flag("The stream begins with U+FEFF."),
    priming: flag("An event with an id and empty data comes first."),
    retryMs: milliseconds.optional().describe("The stream's `retry` field."),
    keepAliveMs: milliseconds.min(10).optional().describe("A comment after each such silence."),
    keepAliveEvent: eventName
      .optional()
      .describe("An event of this name, in place of the comment."),
    multiline: flag("Indented JSON, on many lines."),
    spaces: flag("White space around the JSON, and between its parts."),
    reverseKeys: flag("The keys of each object come in reverse order."),
    escapes: flag("Strings have escapes where they need none."),
    chunkBytes: z.int().min(1).max(MAX_CHUNK_BYTES).optional(),
    chunkDelayMs: milliseconds.optional(),
    splitCharacters: flag("A chunk ends inside each multi-byte character."),
    splitLineEnds: flag("A chunk ends after each CR and each LF."),
    together: flag("Earlier messages leave with the response."),
    length: flag("A body of up to 128 KiB is gathered, and sent with a Content-Length."),
    encoding: z.enum(ENCODING_NAMES).optional(),
    ifOffered: flag("The encoding is used only if the request's Accept-Encoding has it."),
    typeParameters: typeParameters.optional().describe("Added to the Content-Type."),
    typeInCapitals: flag('The Content-Type reads as "Application/JSON" does.'),
  })
  .describe("The same messages in other bytes.");

export type Framing = Omit<z.output<typeof frameSchema>, "effect">;

export const SSE_FIELDS = [
  "lineEnding",
  "event",
  "extraEvent",
  "comments",
  "ids",
  "dataFirst",
  "noSpace",
  "byteOrderMark",
  "priming",
  "retryMs",
  "keepAliveMs",
] as const;

export const wantsSse = (framing: Framing) =>
  framing.as ? framing.as === "sse" : SSE_FIELDS.some((field) => framing[field] !== undefined);

/** What of a framing a channel has. Its stream is of one form, and is shared by many answers. */
export function forChannel(framing: Framing, transport: "stdio" | "sse"): Framing {
  const { as, length, encoding, ifOffered, typeParameters, typeInCapitals, ...ofBody } = framing;
  const { keepAliveMs, keepAliveEvent, byteOrderMark, ...ofEvents } = ofBody;
  const { event, extraEvent, comments, ids, dataFirst, noSpace, priming, retryMs, ...ofLines } =
    ofEvents;
  return transport === "sse" ? ofEvents : ofLines;
}

/** What of a framing an HTTP response has. A listening stream has no end, so nothing may wait for one. */
export function forResponse(framing: Framing, { listening }: Answer, request: Headers): Framing {
  const { length, encoding, ifOffered, ...rest } = framing;
  const isOffered = encoding && offers(request.get("accept-encoding") ?? "", CODINGS[encoding]);
  const encodes = encoding && (!ifOffered || (isOffered && !listening));
  return { ...rest, ...(encodes && { encoding }), ...(length && !listening && { length }) };
}

/** The same Content-Type, as the framing spells it. */
export function spellType(type: string, { typeParameters = "", typeInCapitals }: Framing): string {
  const inCapitals = (name: string) => name.replace(/json|\b\w/g, (it) => it.toUpperCase());
  return (typeInCapitals ? type.replace(/^[^;]*/, inCapitals) : type) + typeParameters;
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
    fields.length === false ||
    fields.typeParameters !== undefined ||
    fields.typeInCapitals === true ||
    spell(body, framing) !== text ||
    (fields.splitCharacters === true && /\P{ASCII}/u.test(text)) ||
    ((fields.chunkBytes ?? fields.chunkDelayMs) !== undefined &&
      lengthOf(piecesOf(text)) > (fields.chunkBytes ?? MAX_CHUNK_BYTES))
  );
}
