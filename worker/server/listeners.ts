import type { Facet } from "../../core/facets.ts";
import { asObject } from "../../core/json.ts";
import { type Answer, messageItem, type StreamItem, streamAnswer } from "../protocol/answer.ts";
import { addressTo, mayBeSent } from "../protocol/notifications.ts";
import type { Listener, News } from "../script/effect.ts";
import { valueAt } from "../script/pointer.ts";
import { Mailbox } from "./mailbox.ts";

/** A run's listening streams: modern subscriptions, and the GET stream of each legacy session. */
export class Listeners {
  readonly #subscriptions = new Set<Mailbox<News>>();
  readonly #sessions = new Map<string, Mailbox<News>>();

  /** How many streams are being read for news now. */
  get listening(): number {
    const mailboxes = [...this.#subscriptions, ...this.#sessions.values()];
    return mailboxes.filter(({ awaited }) => awaited).length;
  }

  broadcast(news: News): void {
    for (const mailbox of [...this.#subscriptions, ...this.#sessions.values()]) mailbox.push(news);
  }

  announceChange(facet: Facet, times = 1): void {
    this.broadcast(async function* ({ incoming }) {
      const method = `notifications/${facet}/list_changed`;
      const message = addressTo(incoming, { jsonrpc: "2.0", method });
      for (let i = 0; i < times && mayBeSent(message, incoming); i++) yield messageItem(message);
    });
  }

  /** A session's news waits for it while it has no GET stream open. */
  ofSession(sessionId: string): Mailbox<News> {
    const mailbox = this.#sessions.get(sessionId) ?? new Mailbox<News>();
    this.#sessions.set(sessionId, mailbox);
    return mailbox;
  }

  listenToSession(sessionId: string, listener: Listener): Answer {
    return { ...streamAnswer(relay(this.ofSession(sessionId), listener)), listening: true };
  }

  /** A modern listening stream, between the two messages that the SDK has for it. */
  subscribe(
    { acknowledgement, closing }: Record<"acknowledgement" | "closing", unknown>,
    listener: Listener,
  ): Answer {
    const mailbox = new Mailbox<News>();
    this.#subscriptions.add(mailbox);
    listener.signal.addEventListener("abort", () => this.#subscriptions.delete(mailbox));
    // As in the SDK, a subscription to nothing ends at once.
    const accepted = asObject(valueAt(acknowledgement, "/params/notifications"));
    if (Object.keys(accepted).length === 0) mailbox.close();
    async function* items() {
      yield messageItem(acknowledgement);
      yield* relay(mailbox, listener);
      yield messageItem(closing);
    }
    return { ...streamAnswer(items()), listening: true };
  }

  endSession(sessionId: string): void {
    this.#sessions.get(sessionId)?.close();
    this.#sessions.delete(sessionId);
  }

  endAll(): void {
    for (const sessionId of this.#sessions.keys()) this.endSession(sessionId);
    for (const mailbox of this.#subscriptions) mailbox.close();
  }
}

async function* relay(mailbox: Mailbox<News>, listener: Listener): AsyncGenerator<StreamItem> {
  yield { kind: "idle" };
  for await (const news of mailbox.read(listener.signal)) yield* news(listener);
}
