import { mayShareConnection, type Sender } from "./sender.ts";

const WINDOW_MS = 1000;

/** Requests to listen or resume that one client made within a second, each after the last ended. */
export interface Burst {
  since: number;
  count: number;
}

/** Tells a client that reconnects from many that connect. It looks back a second, so is not stored. */
export class Reconnects {
  #ended: { sender: Sender; burst: Burst }[] = [];

  /** The burst that a request for a stream continues, or a new one. */
  arrive(sender: Sender, now: number): Burst {
    this.#ended = this.#ended.filter(({ burst }) => now - burst.since < WINDOW_MS);
    const index = this.#ended.findLastIndex((ended) => mayShareConnection(ended.sender, sender));
    const [before] = index === -1 ? [] : this.#ended.splice(index, 1);
    return { since: before?.burst.since ?? now, count: (before?.burst.count ?? 0) + 1 };
  }

  /** The server has ended or refused a stream, so its client's next one is a reconnection. */
  lost(sender: Sender, burst: Burst): void {
    this.#ended.push({ sender, burst });
  }
}
