import type { Change, Observation } from "../../../worker/types.ts";
import { naming } from "./window-account.ts";

export type FeedEvent =
  | { type: "opened" }
  | { type: "closed" }
  | { type: "row"; row: Observation }
  | { type: "change"; change: Change };

/** A socket that has been silent for this long is pinged, and after as long again given up. */
const QUIET_MS = 15_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;

/** The account's WebSocket, kept open for as long as anyone listens. */
class LiveFeed {
  readonly #listeners = new Set<(event: FeedEvent) => void>();
  #socket: WebSocket | undefined;
  #timer: number | undefined;
  #failures = 0;

  get state(): "connecting" | "live" | "reconnecting" {
    if (this.#socket?.readyState === WebSocket.OPEN) return "live";
    return this.#failures > 0 ? "reconnecting" : "connecting";
  }

  subscribe = (listener: (event: FeedEvent) => void) => {
    this.#listeners.add(listener);
    if (this.#listeners.size === 1) this.#connect();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#hangUp();
    };
  };

  #connect() {
    const path = naming("/api/observations/live?changes=true");
    const socket = new WebSocket(location.origin.replace("http", "ws") + path);
    this.#socket = socket;
    this.#after(QUIET_MS, () => this.#lost());
    socket.onclose = () => this.#lost();
    socket.onopen = () => {
      this.#failures = 0;
      this.#heard();
      this.#emit({ type: "opened" });
    };
    socket.onmessage = ({ data }) => {
      this.#heard();
      if (data === "pong") return;
      const news = JSON.parse(data);
      this.#emit(
        news.change ? { type: "change", change: news.change } : { type: "row", row: news },
      );
    };
  }

  /** A connection that died in a sleeping laptop or a proxy never says that it has closed. */
  #heard() {
    this.#after(QUIET_MS, () => {
      this.#socket?.send("ping");
      this.#after(QUIET_MS, () => this.#lost());
    });
  }

  #lost() {
    this.#hangUp();
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    this.#after(delay, () => this.#connect());
    this.#emit({ type: "closed" });
  }

  #hangUp() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  #after(ms: number, then: () => void) {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(then, ms);
  }

  #emit(event: FeedEvent) {
    for (const listener of this.#listeners) listener(event);
  }
}

export const liveFeed = new LiveFeed();
