import { limits } from "../limits.ts";
import { numberKey, type Store } from "../store.ts";
import { Backlog } from "./backlog.ts";
import type { Row } from "./observation.ts";
import type { Observations } from "./queries.ts";

/** A row's JSON is under 30 KB, and D1 takes 2 MB in a value. */
const OPEN_BATCH_ROWS = 64;
/** Rows past the account's limit are hidden at once, and deleted this many at a time. */
const TRIM_STEP = 1000;

interface Marks {
  /** The highest `seq` that has left the outbox. */
  seq: number;
  /** Rows up to here were cleared, and up to `deleted` are gone from D1. */
  cleared: number;
  deleted: number;
}

/** A `notifications/cancelled`, with its own `seq` and time, for a request that is not open. */
export type Cancellation = Pick<Row, "runId" | "rpcId" | "seq" | "at">;

interface Owner {
  /** There is something to flush. */
  wake(): void;
  cancelled(row: Row, afterMs: number): void;
}

/**
 * Rows on their way to D1. They are in the Durable Object's storage before the response leaves,
 * and are deleted from it only when D1 has them, so an outage delays rows and loses none.
 */
export class Outbox {
  readonly #settled: Backlog;
  readonly #open: Store<Row>;
  readonly #cancellations: Store<Cancellation>;
  readonly #saved: Store<Marks>;
  readonly #marks: Marks;
  /** Open rows that D1 has not seen as they now are. */
  readonly #unsent = new Map<number, Row>();
  #seq: number;
  #flushing: Promise<void> = Promise.resolve();

  constructor(
    store: Store,
    private readonly table: Observations,
    private readonly owner: Owner,
  ) {
    this.#settled = new Backlog(store.within("parcel"));
    this.#open = store.within("open");
    this.#cancellations = store.within("cancel");
    this.#saved = store.within("marks");
    this.#marks = this.#saved.get("") ?? { seq: 0, cleared: 0, deleted: 0 };

    // Storage from before parcels has each settled row on its own.
    const loose = store.within<Row>("settled");
    for (const [key, row] of loose.scan()) {
      this.#settled.add(row);
      loose.delete(key);
    }
    // A request that was open when the object last stopped went down with it.
    for (const [key, row] of this.#open.list()) {
      const outcome = row.outcome === "pending" ? "no_answer" : row.outcome;
      this.#settled.add({ ...row, outcome, durationMs: 0 });
      this.#open.delete(key);
      // Other rows have an alarm already, and setting one here would put off the one that is due.
      owner.wake();
    }
    this.#seq = Math.max(this.#marks.seq, this.#settled.seq);
  }

  /** The `seq` of the latest arrival. */
  get seq(): number {
    return this.#seq;
  }

  /** Rows up to this `seq` are no longer part of the record. */
  get floor(): number {
    return Math.max(this.#marks.cleared, this.#seq - limits.observations);
  }

  nextSeq(): number {
    return ++this.#seq;
  }

  /** Keeps a row whose request may take a while. */
  hold(row: Row): void {
    if (row.seq <= this.floor) return;
    this.#open.put(numberKey(row.seq), row);
    this.#unsent.set(row.seq, row);
    this.owner.wake();
  }

  /** A row that was held is written at once. For any other, the write is deferred. */
  settle(row: Row, held: boolean): void {
    if (row.seq > this.floor) {
      this.#settled.add(row);
      this.owner.wake();
    }
    // This makes the deferred write too, so that no commit is without the row.
    if (held) this.#open.delete(numberKey(row.seq));
    this.#unsent.delete(row.seq);
  }

  cancel(cancellation: Cancellation): void {
    this.#cancellations.put(numberKey(cancellation.seq), cancellation);
  }

  get hasCancellations(): boolean {
    return this.#cancellations.list({ limit: 1 }).length > 0;
  }

  /** Takes every row out of the record at once. The next flush deletes them from D1. */
  clear(): void {
    this.#marks.seq = this.#marks.cleared = this.#seq;
    this.#saved.put("", this.#marks);
    for (const store of [this.#settled, this.#open, this.#cancellations]) store.clear();
    this.#unsent.clear();
    this.owner.wake();
  }

  /** Resolves when D1 has all that had arrived by the time of the call. Flushes take turns. */
  flush(): Promise<void> {
    const turn = this.#flushing.then(() => this.#flush());
    this.#flushing = turn.catch(() => {});
    return turn;
  }

  /** Resolves when no flush is under way. */
  idle(): Promise<void> {
    return this.#flushing;
  }

  async #flush() {
    // All that has arrived is now among the open rows, or in a parcel that goes no further than this.
    const through = this.#seq;
    const cancellations = this.#cancellations.list();
    await this.#sendOpen();
    await this.#sendSettled(through);
    for (const [key, cancellation] of cancellations) {
      const row = await this.table.cancel(cancellation);
      this.#cancellations.delete(key);
      if (row && row.seq > this.floor) this.owner.cancelled(row, cancellation.at - row.at);
    }
    const { floor } = this;
    const { cleared, deleted } = this.#marks;
    if (cleared > deleted || floor >= deleted + TRIM_STEP) {
      await this.table.deleteThrough(floor);
      this.#marks.deleted = floor;
      this.#saved.put("", this.#marks);
    }
  }

  async #sendOpen() {
    const rows = [...this.#unsent.values()];
    while (rows.length > 0) {
      const batch = rows.splice(0, OPEN_BATCH_ROWS);
      await this.table.write(batch);
      for (const row of batch) if (this.#unsent.get(row.seq) === row) this.#unsent.delete(row.seq);
    }
  }

  async #sendSettled(through: number) {
    for (let batch = this.#settled.next(through); batch; batch = this.#settled.next(through)) {
      await this.table.write(batch.rows);
      batch.remove();
      this.#marks.seq = Math.max(this.#marks.seq, batch.seq);
      this.#saved.put("", this.#marks);
    }
  }
}
