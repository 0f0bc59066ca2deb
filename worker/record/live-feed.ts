import { limits } from "../../core/limits.ts";
import type { Change, Observation } from "../../core/observation.ts";

/** Of the sockets that have asked to hear of changes. The others get nothing but rows. */
const HEARS_CHANGES = "changes";

const isOpen = ({ readyState }: WebSocket) => readyState === WebSocket.OPEN;

/** Rows, as they change, over WebSockets that let the Durable Object sleep between them. */
export class LiveFeed {
  /** Spares each row the asking. Sockets outlast a sleep, so at first it is not known. */
  #knownEmpty = false;

  constructor(private readonly state: DurableObjectState) {
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  /** `tags` name the credential that the socket was opened with, so that it can be closed with it. */
  accept(tags: string[], hearsChanges: boolean): Response {
    const { 0: client, 1: server } = new WebSocketPair();
    this.state.acceptWebSocket(server, hearsChanges ? [...tags, HEARS_CHANGES] : tags);
    this.#knownEmpty = false;
    return new Response(null, { status: 101, webSocket: client });
  }

  publish(observation: () => Observation): void {
    if (this.#knownEmpty) return;
    const all = this.state.getWebSockets();
    const sockets = all.filter(isOpen);
    this.#knownEmpty = sockets.length === 0;
    if (this.#knownEmpty) return;
    const text = JSON.stringify(observation());
    // One that has been closed keeps what it has not sent, until its reader takes that or leaves.
    const behind = all.filter(({ bufferedAmount }) => bufferedAmount > 0);
    const share = limits.feedBytes / Math.max(1, behind.length);
    for (const socket of sockets) {
      if (socket.bufferedAmount <= share) socket.send(text);
      else socket.close(1013, "The feed was not read fast enough. Open it again.");
    }
  }

  announce(change: Change): void {
    for (const socket of this.state.getWebSockets(HEARS_CHANGES).filter(isOpen))
      socket.send(JSON.stringify({ change }));
  }

  close(reason: string, tag?: string): void {
    for (const socket of this.state.getWebSockets(tag)) socket.close(1008, reason);
  }
}
