import { MINUTE_MS } from "../../core/limits.ts";
import {
  type Answer,
  itemsOf,
  type Resumed,
  type StreamItem,
  streamAnswer,
} from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { randomId } from "../seal.ts";

const MAX_STREAMS = 500;
const MAX_CHARACTERS = 8_000_000;
const EVENTS_PER_STREAM = 1000;
const RESUME_WINDOW_MS = 2 * MINUTE_MS;
const LISTENING = "listen";

type Event = Exclude<StreamItem, { kind: "idle" }>;

interface Stream {
  id: string;
  sessionId: string;
  answers: Resumed;
  source: AsyncIterator<StreamItem>;
  /** The read of `source` that is under way. A connection that has died may have begun it. */
  reading?: Promise<IteratorResult<StreamItem>> | undefined;
  /** The newest events, and how many came before them. */
  log: { event: Event; characters: number }[];
  dropped: number;
}

/**
 * Event ids for the streams of legacy sessions, and replay from `Last-Event-ID`. An id reads
 * `stream.position`, and a resumed stream is tracked as a new one that begins with what was
 * missed. Response bodies are never stored, so all this is in memory.
 */
export class Replays {
  readonly #streams = new Map<string, Stream>();
  #characters = 0;
  #awake: ReturnType<typeof setTimeout> | null = null;

  /** What a GET with `Last-Event-ID` is owed, or undefined if the stream is not known. */
  resume(incoming: Incoming, sessionId: string, listen: () => Answer): Answer | undefined {
    const [id = "", position] = (incoming.headers.get("last-event-id") ?? "").split(".");
    const stream = this.#streams.get(id);
    const listening = id.startsWith(LISTENING);
    if (stream?.sessionId !== sessionId || !/^\d{1,9}$/.test(position ?? "")) {
      return listening ? listen() : undefined;
    }
    const missed = this.#read(stream, Number(position), !listening);
    if (!listening) return { ...streamAnswer(missed), resumes: stream.answers };
    const fresh = listen();
    return { ...fresh, stream: chain(missed, itemsOf(fresh)) };
  }

  /** Gives a stream's events ids, and keeps them for a client that loses its connection. */
  track(answer: Answer, request: Resumed, sessionId: string): Answer {
    const stream: Stream = {
      id: `${answer.listening ? LISTENING : "post"}-${randomId()}`,
      sessionId,
      answers: answer.resumes ?? request,
      source: itemsOf(answer),
      log: [],
      dropped: 0,
    };
    this.#streams.set(stream.id, stream);
    this.#trim();
    return { ...answer, primingId: `${stream.id}.0`, stream: this.#read(stream, 0, true) };
  }

  /** A pending timer keeps the Durable Object, and so its memory, from being put to sleep. */
  awaitResumption(): void {
    clearTimeout(this.#awake);
    this.#awake = setTimeout(() => {}, RESUME_WINDOW_MS);
  }

  /** The events after `position`; with `follow`, also those that are still to be produced. */
  async *#read(stream: Stream, position: number, follow: boolean): AsyncGenerator<StreamItem> {
    for (;;) {
      const index = Math.max(position - stream.dropped, 0);
      const entry = stream.log[index];
      if (entry) {
        position = stream.dropped + index + 1;
        yield { ...entry.event, eventId: `${stream.id}.${position}` };
        continue;
      }
      if (!follow) return;
      stream.reading ??= this.#pull(stream);
      const { done, value } = await stream.reading;
      if (done) return;
      if (value.kind === "idle") yield value;
      // An event that the budget had no room for still goes to the client that is waiting.
      else if (stream.log.length === 0)
        yield { ...value, eventId: `${stream.id}.${stream.dropped}` };
    }
  }

  async #pull(stream: Stream): Promise<IteratorResult<StreamItem>> {
    const next = await stream.source.next();
    stream.reading = undefined;
    if (next.done || next.value.kind === "idle") return next;
    const characters = JSON.stringify(next.value.payload).length;
    stream.log.push({ event: next.value, characters });
    this.#characters += characters;
    // A stream that was given up for room is still open, and comes back as the newest.
    this.#streams.set(stream.id, stream);
    if (stream.log.length > EVENTS_PER_STREAM) this.#dropOldest(stream);
    this.#trim();
    return next;
  }

  #dropOldest(stream: Stream) {
    this.#characters -= stream.log.shift()?.characters ?? 0;
    stream.dropped += 1;
  }

  #trim() {
    for (const stream of this.#streams.values()) {
      if (this.#streams.size <= MAX_STREAMS && this.#characters <= MAX_CHARACTERS) return;
      while (stream.log.length > 0) this.#dropOldest(stream);
      this.#streams.delete(stream.id);
    }
  }
}

async function* chain(...sources: AsyncIterable<StreamItem>[]) {
  for (const source of sources) yield* source;
}
