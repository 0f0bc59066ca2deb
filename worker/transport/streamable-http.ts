import { asObject } from "../json.ts";
import { type Delivery, isBodiless, textOf } from "../protocol/answer.ts";
import type { Cut } from "../protocol/cut.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import { streamOf } from "../protocol/sse.ts";
import { garbles } from "../script/framing.ts";
import { hasGenerated, hasInvalidBytes } from "../script/generated.ts";
import type { Outgoing } from "../script/pipeline.ts";
import { brokenBody, writeBody } from "./body.ts";
import { encode } from "./encode.ts";
import type { Replays } from "./replays.ts";

/** The request that a transport delivers an answer to, and tells how that went. */
export interface Recipient {
  readonly seq: number;
  readonly incoming: Incoming;
  readonly session: Session | undefined;
  /** A streamed body begins. The signal aborts when nothing more may be written. */
  beginStream(delivery: Delivery): AbortSignal;
  /** All that the client will be given is on its way. */
  settle(delivery: Delivery): void;
  /** The body has ended, whether or not it settled. */
  close(byClient: boolean): void;
}

/** Makes the HTTP response of an answer: one piece if it can be, else a stream of bytes. */
export function deliver(outgoing: Outgoing, to: Recipient, replays: Replays): Response {
  const { status, headers, body, stream, listening = false, resumes } = outgoing.answer;
  const delivery: Delivery = { status, headers, listening, resumes, events: Boolean(stream) };
  if (isBodiless(status)) {
    to.settle({ ...delivery, listening: false });
    return new Response(null, { status, headers });
  }
  if (stream && to.session && status === 200) {
    const { id, method } = to.incoming;
    const answer = replays.track(outgoing.answer, { id, method, seq: to.seq }, to.session.id);
    const ms = outgoing.framing.retryMs;
    const retry = ms !== undefined && { retry: { ms, stream: streamOf(answer.primingId ?? "") } };
    const resumable = { ...delivery, resumable: !listening, ...retry };
    return deliverStream({ ...outgoing, answer }, to, resumable, () => replays.awaitResumption());
  }
  const text = body ? textOf(body) : "";
  if (stream || outgoing.paced || hasGenerated(text)) return deliverStream(outgoing, to, delivery);
  to.settle({ ...delivery, ...(body && { response: body }) });
  return new Response(text || null, { status, headers });
}

/** The response to a request that was cut before it had an answer. */
export function deliverCut(cut: Cut, to: Recipient): Response {
  const headers = { "content-type": "text/event-stream" };
  const clean = cut.how === "end";
  to.settle({ status: clean ? 200 : null, headers, listening: false });
  return new Response(clean ? "" : brokenBody(cut), { headers });
}

function deliverStream(
  { answer, framing, stopAt }: Outgoing,
  to: Recipient,
  delivery: Delivery,
  endedUnanswered?: () => void,
): Response {
  const { id } = answer.resumes ?? to.incoming;
  let repeated = false;
  let answered = delivery.listening;

  const body = writeBody(encode(answer, framing), {
    framing,
    stopAt,
    signal: to.beginStream(delivery),
    sent(payload, isResponse) {
      if (isResponse) {
        answered = true;
        const garbled = garbles(framing) || hasInvalidBytes(textOf(payload));
        to.settle({ ...delivery, response: payload, garbled, repeated });
      } else if ("json" in payload) {
        const message = asObject(payload.json);
        repeated ||= message.id === id && !("method" in message);
      }
    },
    closed(byClient) {
      to.close(byClient);
      if (!answered) endedUnanswered?.();
    },
  });

  return new Response(body, {
    status: answer.status,
    headers: {
      ...answer.headers,
      // Compression on the way would gather the chunks and hide their timing.
      "content-encoding": framing.encoding ? "gzip" : "identity",
      "x-accel-buffering": "no",
    },
    encodeBody: framing.encoding === "gzip" ? "automatic" : "manual",
  });
}
