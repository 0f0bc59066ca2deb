import type { Order } from "../../core/stdio-orders.ts";
import { lengthOf, piecesOf, slice } from "../script/generated.ts";
import type { ProcessControls } from "../script/responder.ts";
import type { Channel } from "./channel.ts";
import type { Part } from "./encode.ts";

/** What follows a message that was cut short, so that it cannot be parsed and spoils no other. */
const ENDINGS = { stdio: "…\n", sse: "…\n\n" };

/** One request's voice on a channel. It keeps the turn from a message's first byte to its last. */
export class ChannelWriter implements ProcessControls {
  #endTurn: (() => void) | undefined;
  #midMessage = false;

  constructor(
    readonly channel: Channel,
    private readonly signal: AbortSignal,
    /** Told when a message begins, and when it has ended. */
    private readonly onMessage: (underWay: boolean) => void = () => {},
  ) {}

  /** The same parts, each message in a turn. With `together`, one turn lasts to the response. */
  async *inTurn(parts: AsyncIterable<Part>, together = false): AsyncGenerator<Part> {
    for await (const part of parts) {
      if (part instanceof Uint8Array && part.length > 0 && !this.#endTurn) {
        this.#endTurn = await this.channel.takeTurn(this.signal);
        await this.channel.drained(this.signal);
        this.onMessage(true);
      }
      yield part;
      if ("sent" in part && (part.isResponse || !together)) this.#release();
    }
  }

  /** Sends a piece of the message whose turn it is. */
  async send(bytes: Uint8Array): Promise<void> {
    await this.channel.drained(this.signal);
    this.#midMessage = true;
    this.channel.write(bytes);
  }

  /** It has no more to say, whether or not it got to the end of its message. */
  leave(): void {
    const ending = ENDINGS[this.channel.connection.transport];
    if (this.#midMessage) this.channel.write(new TextEncoder().encode(ending));
    this.#release();
  }

  async write(to: "stdout" | "stderr", text: string): Promise<void> {
    const endTurn = this.#endTurn ? undefined : await this.channel.takeTurn(this.signal);
    try {
      const pieces = piecesOf(text);
      for (const bytes of slice(pieces, 0, lengthOf(pieces))) {
        await this.channel.drained(this.signal);
        this.channel.write(bytes, to);
      }
    } finally {
      endTurn?.();
    }
  }

  order(order: Order): void {
    this.channel.order(order);
    if (order.do === "exit") this.channel.close(false);
  }

  #release() {
    if (!this.#endTurn) return;
    this.#endTurn();
    this.#endTurn = undefined;
    this.#midMessage = false;
    this.onMessage(false);
  }
}
