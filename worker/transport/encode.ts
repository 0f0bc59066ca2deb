import { type Answer, itemsOf, type Payload } from "../protocol/answer.ts";
import type { Point } from "../script/fields.ts";
import type { Framing } from "../script/framing.ts";
import { lengthOf, piece, piecesOf, slice } from "../script/generated.ts";
import { spell } from "../script/spelling.ts";
import { randomId } from "../seal.ts";

/** Bytes, and between them the places where the writer has something to do. */
export type Part =
  | Uint8Array
  | { point: Point }
  /** The message that has just ended. It must reach the client without waiting for the next. */
  | { sent: Payload | null; isResponse: boolean };

const LINE_ENDINGS = { lf: "\n", crlf: "\r\n", cr: "\r" };

export const eolOf = ({ lineEnding = "lf" }: Framing) => LINE_ENDINGS[lineEnding];

/** Turns an answer into bytes: one JSON body, or if it is a stream, events or the lines of stdio. */
export async function* encode(
  answer: Answer,
  framing: Framing,
  streamAs: "sse" | "stdio" = "sse",
): AsyncGenerator<Part> {
  const eol = eolOf(framing);
  const inStream = (text: string, eventId?: string) =>
    streamAs === "sse" ? event(eventLines(text, eventId, framing), framing) : text + eol;
  yield { point: "headers" };
  if (answer.stream && streamAs === "sse") {
    const events = preamble(answer, framing).map((lines) => event(lines, framing));
    yield piece((framing.byteOrderMark ? "\uFEFF" : "") + events.join("")).bytes;
    yield { sent: null, isResponse: false };
  }

  let responded = false;
  for await (const item of itemsOf(answer)) {
    responded ||= item.kind !== "message";
    if (item.kind === "idle") {
      yield* emptyResponse();
      continue;
    }
    const text = spell(item.payload, framing);
    const framed = answer.stream ? inStream(text, item.eventId) : text;
    const pieces = piecesOf(framed);
    const length = lengthOf(pieces);
    if (item.kind === "message") {
      yield* slice(pieces, 0, length);
    } else {
      // An event's tail is the blank line that dispatches it; a JSON body's is its last byte.
      const tail = Math.max(0, length - (answer.stream ? eol.length : 1));
      const half = Math.min(Math.floor(length / 2), tail);
      yield { point: "response" };
      yield* slice(pieces, 0, half);
      yield { point: "body" };
      yield* slice(pieces, half, tail);
      yield { point: "tail" };
      yield* slice(pieces, tail, length);
    }
    yield { sent: item.payload, isResponse: item.kind === "response" };
  }
  if (!responded) yield* emptyResponse();
  yield { point: "end" };
}

/** The first event of HTTP+SSE, which says where to post messages. */
export const endpointEvent = (url: string, framing: Framing) =>
  event(["event: endpoint", `data: ${url}`], framing);

export const keepAlive = (framing: Framing) =>
  event(
    framing.keepAliveEvent ? [`event: ${framing.keepAliveEvent}`, "data: ping"] : [": keep-alive"],
    framing,
  );

/** Where there is no response, its three points fall together. */
const emptyResponse = (): Part[] => [{ point: "response" }, { point: "body" }, { point: "tail" }];

function event(lines: string[], framing: Framing): string {
  const spelt = framing.noSpace ? lines.map((line) => line.replace(": ", ":")) : lines;
  return [...spelt, "", ""].join(eolOf(framing));
}

/** The events that open a stream and carry no message. */
function preamble({ primingId }: Answer, { priming, retryMs, extraEvent }: Framing): string[][] {
  const retry = retryMs === undefined ? [] : [`retry: ${retryMs}`];
  const opening = priming ? [`id: ${primingId ?? randomId()}`, ...retry, "data: "] : retry;
  const extra = extraEvent ? [`event: ${extraEvent}`, "data: not a JSON-RPC message"] : [];
  return [opening, extra].filter((lines) => lines.length > 0);
}

function eventLines(text: string, ownId: string | undefined, framing: Framing): string[] {
  const { event: name = "message", comments, ids } = framing;
  const id = ownId ?? (ids ? randomId() : undefined);
  const data = text.split(/\r\n|\r|\n/).map((line) => `data: ${line}`);
  const others = [
    ...(name === null ? [] : [`event: ${name}`]),
    ...(id === undefined ? [] : [`id: ${id}`]),
    ...(comments ? [": a comment inside an event"] : []),
  ];
  const lines = framing.dataFirst ? [...data, ...others] : [...others, ...data];
  return comments ? [": keep-alive", "", ...lines] : lines;
}
