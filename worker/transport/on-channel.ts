import { asStream, type Delivery } from "../protocol/answer.ts";
import type { Outgoing } from "../script/pipeline.ts";
import { paced } from "./body.ts";
import type { ChannelWriter } from "./channel-writer.ts";
import { encode } from "./encode.ts";
import { noteSent, type Recipient } from "./recipient.ts";

/**
 * Delivers an answer's messages on a channel: as lines on stdio, or as events. Its HTTP status and
 * headers go nowhere. `afterHeaders` runs once the effects of that point have.
 */
export async function deliverOnChannel(
  { answer, framing, stopAt }: Outgoing,
  to: Recipient,
  writer: ChannelWriter,
  afterHeaders?: () => Promise<void>,
): Promise<void> {
  const delivery: Delivery = {
    status: 200,
    headers: { "content-type": "text/event-stream" },
    listening: answer.listening ?? false,
    events: true,
  };
  const signal = to.beginStream(delivery);
  await stopAt("headers")?.();
  await afterHeaders?.();

  const parts = encode(asStream(answer), framing, writer.channel.connection.transport);
  const chunks = paced(writer.inTurn(parts, framing.together), {
    framing,
    stopAt: (point) => (point === "headers" ? undefined : stopAt(point)),
    signal,
    sent: noteSent(to, delivery, framing),
  });
  for await (const chunk of chunks) await writer.send(chunk);
}
