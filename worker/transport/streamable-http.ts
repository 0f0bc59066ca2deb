import { type Delivery, isBodiless, textOf } from "../protocol/answer.ts";
import type { Cut } from "../protocol/cut.ts";
import { streamOf } from "../protocol/sse.ts";
import { CODINGS, spellType } from "../script/framing.ts";
import { hasGenerated } from "../script/generated.ts";
import type { Outgoing } from "../script/pipeline.ts";
import { brokenBody, gathered, writeBody } from "./body.ts";
import { ENCODERS } from "./compress.ts";
import { encode } from "./encode.ts";
import { noteSent, type Recipient } from "./recipient.ts";
import type { Replays } from "./replays.ts";

/** Compression or buffering on the way would gather the chunks and hide their timing. */
export const STREAM_HEADERS = { "content-encoding": "identity", "x-accel-buffering": "no" };

/** Makes the HTTP response of an answer: one piece if it can be, else a stream of bytes. */
export async function deliver(
  outgoing: Outgoing,
  to: Recipient,
  replays: Replays,
): Promise<Response> {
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

async function deliverStream(
  { answer, framing, stopAt, paced }: Outgoing,
  to: Recipient,
  delivery: Delivery,
  endedUnanswered?: () => void,
): Promise<Response> {
  const sent = noteSent(to, delivery, framing);
  let answered = delivery.listening;

  const body = writeBody(encode(answer, framing), {
    framing: answer.stream ? framing : { ...framing, keepAliveMs: undefined },
    stopAt,
    // The bytes of a stream that effects work on are the script's alone, and its silences too.
    idles: delivery.listening && delivery.events && !paced,
    signal: to.beginStream(delivery),
    sent(payload, isResponse) {
      answered ||= isResponse;
      sent(payload, isResponse);
    },
    closed(byClient) {
      to.close(byClient);
      if (!answered) endedUnanswered?.();
    },
  });

  const { encoding } = framing;
  const encoder = encoding && ENCODERS[encoding];
  const encoded = encoder?.(body) ?? body;
  const type = answer.headers["content-type"];
  return new Response(framing.length ? await gathered(encoded) : encoded, {
    status: answer.status,
    headers: {
      ...answer.headers,
      ...STREAM_HEADERS,
      ...(type && { "content-type": spellType(type, framing) }),
      ...(encoding && { "content-encoding": CODINGS[encoding] }),
    },
    encodeBody: encoding && !encoder ? "automatic" : "manual",
  });
}
