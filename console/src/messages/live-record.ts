import type { Observation } from "../../../worker/types.ts";
import { liveFeed } from "../api/live-feed.ts";
import { request } from "../api/request.ts";
import { matches } from "./filter.ts";

const PAGE = 1000;
/** As many as an account keeps. */
const MAX_ROWS = 100_000;
/** A flood of rows is drawn in batches this far apart. */
const BATCH_MS = 60;

interface Page {
  observations: Observation[];
  nextCursor: string | null;
}

export interface Snapshot {
  /** Newest first. */
  rows: Observation[];
  loaded: boolean;
  hasOlder: boolean;
  error: Error | null;
}

/** A row only ever moves forward, so of two copies the one further along is the newer. */
const progress = ({ status, durationMs, cancelled }: Observation) =>
  Number(status !== null) + Number(cancelled) + 3 * Number(durationMs !== null);

/**
 * The newest rows that match a filter, kept current. There is no gap, because the record is
 * read again each time the socket opens, and no duplicate, because rows are kept by `seq`.
 */
export class LiveRecord {
  #rows = new Map<number, Observation>();
  /** Rows older than this `seq` have not been read. Null when there are none. */
  #cursor: number | null = null;
  /** The read under way, and what the socket has said since it began, which it may not hold. */
  #reading: { abort: AbortController; heard: Observation[] } | undefined;
  #changed = () => {};
  #timer: number | undefined;
  #snapshot: Snapshot = { rows: [], loaded: false, hasOlder: false, error: null };

  constructor(private readonly filter: URLSearchParams) {}

  snapshot = () => this.#snapshot;

  subscribe = (changed: () => void) => {
    this.#changed = changed;
    const unsubscribe = liveFeed.subscribe((event) => {
      if (event.type === "opened" || (event.type === "change" && event.change === "record"))
        this.reload();
      if (event.type === "row") this.#hear(event.row);
    });
    this.reload();
    return () => {
      unsubscribe();
      this.#reading?.abort.abort();
    };
  };

  /** Reads back to the oldest row on show: any of them may have settled or gone meanwhile. */
  reload = () => this.#read(null, this.#snapshot.rows.at(-1)?.seq);

  readOlder = () => {
    if (!this.#reading && this.#cursor !== null && !this.#snapshot.error) this.#read(this.#cursor);
  };

  async #read(start: number | null, through = Number.POSITIVE_INFINITY) {
    this.#reading?.abort.abort();
    const heard: Observation[] = [];
    const reading = { abort: new AbortController(), heard };
    const { signal } = reading.abort;
    this.#reading = reading;
    try {
      const found: Observation[] = [];
      let cursor = start;
      do {
        const { observations, nextCursor } = await this.#page(cursor, signal);
        found.push(...observations);
        cursor = nextCursor === null ? null : Number(nextCursor);
      } while (cursor !== null && cursor > through);
      signal.throwIfAborted();

      if (start === null) this.#rows = new Map();
      this.#cursor = cursor;
      for (const row of [...found, ...heard]) this.#take(row);
      this.#reading = undefined;
      this.#publish({ loaded: true, error: null });
    } catch (error) {
      if (signal.aborted) return;
      this.#reading = undefined;
      this.#publish({ error: error instanceof Error ? error : new Error(String(error)) });
    }
  }

  #page(cursor: number | null, signal: AbortSignal) {
    const query = new URLSearchParams(this.filter);
    query.set("limit", String(PAGE));
    if (cursor !== null) query.set("cursor", String(cursor));
    return request<Page>("GET", `/api/observations?${query}`, { signal });
  }

  #hear(row: Observation) {
    this.#reading?.heard.push(row);
    this.#take(row);
    this.#timer ??= window.setTimeout(() => this.#publish(), BATCH_MS);
  }

  #take(row: Observation) {
    // Among rows that are not read yet, this one would stand beyond a gap.
    if (row.seq < (this.#cursor ?? 0)) return;
    const held = this.#rows.get(row.seq);
    if (held && progress(held) > progress(row)) return;
    if (matches(row, this.filter)) this.#rows.set(row.seq, row);
    else this.#rows.delete(row.seq);
  }

  #publish(change?: Partial<Snapshot>) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const rows = [...this.#rows.values()].sort((a, b) => b.seq - a.seq);
    for (const { seq } of rows.splice(MAX_ROWS)) this.#rows.delete(seq);
    this.#snapshot = { ...this.#snapshot, ...change, rows, hasOlder: this.#cursor !== null };
    this.#changed();
  }
}
