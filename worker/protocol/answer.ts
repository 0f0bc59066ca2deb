import { tryParse } from "../../core/json.ts";
import { parseAsWritten } from "../../core/numbers.ts";
import type { RequestId } from "./incoming.ts";

/** A JSON value, or text that goes out as it is. */
export type Payload = { json: unknown } | { text: string };

export type StreamItem =
  | { kind: "message" | "response"; payload: Payload; eventId?: string }
  /** A listening stream has sent its opening, and now waits for news. */
  | { kind: "idle" };

/** A response before it becomes bytes: what the healthy server gives and effects alter. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  /** Set if an `edit` chose the content-type, which then stays when the body becomes a stream. */
  onTypeKept?: () => void;
  /** The whole body. Absent if it is empty, or if there is a `stream`. */
  body?: Payload;
  /** Server-sent events. Nothing is produced until the client is ready for it. */
  stream?: AsyncIterable<StreamItem>;
  /** The stream stays open for news, and owes no response. */
  listening?: boolean;
  /** An event id from which the stream can be resumed before its first message. */
  primingId?: string;
  /** The body's fields go in the query of a redirect to this URI, as an OAuth callback. */
  callback?: string;
  /** On a resumed stream, the request that it answers. */
  resumes?: Resumed;
  /** It is a call's tool error, given without running the tool since the arguments do not fit. */
  badArguments?: boolean;
}

export interface Resumed {
  id: RequestId | null;
  method: string | null;
  seq: number;
}

/** What reached the client, for the record. */
export interface Delivery {
  /** Null if the connection ended before the headers. */
  status: number | null;
  headers: Record<string, string>;
  listening: boolean;
  resumes?: Resumed | undefined;
  /** The client can come back for the rest with `Last-Event-ID`. */
  resumable?: boolean;
  /** The `retry` field of a stream that can be resumed, and the start of its event ids. */
  retry?: { ms: number; stream: string };
  /** The body was framed as server-sent events, whatever its headers say. */
  events?: boolean;
  /** The response, if all of it was written. */
  response?: Payload;
  /** The response came in bytes that cannot be decoded, or in an event that is no message. */
  garbled?: boolean;
  /** It came twice. */
  repeated?: boolean;
}

/** These statuses cannot have a body, so any that the answer has is not sent. */
export const isBodiless = (status: number) => [204, 205, 304].includes(status);

export const textOf = (payload: Payload) =>
  "text" in payload ? payload.text : JSON.stringify(payload.json);

export const messageItem = (json: unknown): StreamItem => ({ kind: "message", payload: { json } });

export const jsonAnswer = (status: number, json: unknown, headers = {}): Answer => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: { json },
});

export const errorAnswer = (
  status: number,
  id: RequestId | null,
  error: { code: number; message: string; data?: unknown },
  headers = {},
) => jsonAnswer(status, { jsonrpc: "2.0", id, error }, headers);

export const notAllowed = (allow: string) =>
  errorAnswer(405, null, { code: -32000, message: "Method not allowed." }, { allow });

export const streamAnswer = (stream: AsyncIterable<StreamItem>): Answer => ({
  status: 200,
  headers: { "content-type": "text/event-stream" },
  stream,
});

/** The answer's messages in order, whether or not it is a stream. */
export async function* itemsOf({ body, stream }: Answer): AsyncGenerator<StreamItem> {
  if (stream) yield* stream;
  else if (body) yield { kind: "response", payload: body };
}

/** The same answer as server-sent events, with `items` for its messages. */
export function asStream(
  answer: Answer,
  items: AsyncIterable<StreamItem> = itemsOf(answer),
): Answer {
  const { body: _, ...rest } = answer;
  const type = "text/event-stream";
  if (answer.headers["content-type"] !== type) answer.onTypeKept?.();
  const keepsType = answer.stream || answer.onTypeKept;
  const headers = keepsType ? answer.headers : { ...answer.headers, "content-type": type };
  return { ...rest, headers, stream: items };
}

/** The same answer with its response changed, whether that is its body or comes on its stream. */
export function mapResponse(answer: Answer, map: (response: Payload) => Payload): Answer {
  const { body, stream } = answer;
  if (!stream) return body ? { ...answer, body: map(body) } : answer;
  async function* items() {
    for await (const item of itemsOf(answer)) {
      yield item.kind === "response" ? { ...item, payload: map(item.payload) } : item;
    }
  }
  return { ...answer, stream: items() };
}

/** The JSON of a payload, or undefined if its text is not JSON. */
export function jsonOf(payload: Payload): unknown {
  return "json" in payload ? payload.json : tryParse(payload.text, parseAsWritten);
}
