import { asObject } from "../../core/json.ts";
import { type Delivery, type Payload, textOf } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import { type Framing, garbles, garblesLines } from "../script/framing.ts";
import { hasInvalidBytes } from "../script/generated.ts";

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

/** Gives the function to call as each message of a stream leaves. The response settles the request. */
export function noteSent(to: Recipient, delivery: Delivery, framing: Framing) {
  const { id } = delivery.resumes ?? to.incoming;
  let repeated = false;
  return (payload: Payload, isResponse: boolean): void => {
    if (isResponse) {
      const inLines = to.incoming.connection?.transport === "stdio";
      const garbled =
        (inLines ? garblesLines : garbles)(framing) || hasInvalidBytes(textOf(payload));
      to.settle({ ...delivery, response: payload, garbled, repeated });
    } else if ("json" in payload) {
      const message = asObject(payload.json);
      repeated ||= message.id === id && !("method" in message);
    }
  };
}
