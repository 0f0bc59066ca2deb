import { limits } from "../../core/limits.ts";
import type { Row } from "../../core/observation.ts";
import { numberKey, type Store } from "../store.ts";
import { moveSettledRows, upgradeRow } from "../upgrade.ts";
import type { Filter } from "./filter.ts";
import { matching } from "./matching.ts";
import type { Observations } from "./queries.ts";
import { RowQueue } from "./queue.ts";

/** Rows past the account's limit are hidden at once, and deleted this many at a time. */
const TRIM_STEP = 1000;

/** How far the record has got. */
interface Progress {
  /** The highest `seq` that has left the outbox. */
  seq: number;
  /** Rows up to here were cleared, and up to `deleted` are gone from D1. */
  cleared: number;
  deleted: number;
}

/** The client gave up `at` this time on a settled request: the newest with this id up to `seq`. */
export type Cancellation = Pick<Row, "runId" | "rpcId" | "seq" | "at">;

interface Owner {
  /** There is something to flush. */
  wake(): void;
  cancelled(row: Row, afterMs: number): void;
  /** A request was still pending when the object last stopped. */
  interrupted(row: Row): void;
}

/**
 * Rows on their way to D1. They are in the Durable Object's storage before the response leaves,
 * and are deleted from it only when D1 has them, so an outage delays rows and loses none.
 */
export class Outbox {
  readonly #settled: RowQueue;
  readonly #open: Store<Row>;
  readonly #cancellations: Store<Cancellation>;
  readonly #saved: Store<Progress>;
  readonly #progress: Progress;
  /** The rows of requests that are still open. D1 gets each once, when it has settled. */
  readonly #held = new Map<number, Row>();
  /** Settled rows that storage refused, and that D1 has not seen as they now are. */
  readonly #unsent = new Map<number, Row>();
  #seq: number;
  #flushing: Promise<void> = Promise.resolve();

  constructor(
    store: Store,
    sql: SqlStorage,
    private readonly table: Observations,
    private readonly owner: Owner,
  ) {
    this.#settled = new RowQueue(sql);
    this.#open = store.within("open");
    this.#cancellations = store.within("cancel");
    this.#saved = store.within("marks");
    this.#progress = this.#saved.get("") ?? { seq: 0, cleared: 0, deleted: 0 };

    moveSettledRows(store, (row) => this.#settled.add(row));
    // A request that was open when the object last stopped went down with it.
    for (const [key, row] of this.#open.list()) {
      const outcome = row.outcome === "pending" ? "no_answer" : row.outcome;
      this.#settled.add({ ...upgradeRow(row), outcome, durationMs: 0 });
      this.#open.delete(key);
      if (row.outcome === "pending") owner.interrupted(row);
      // Other rows have an alarm already, and setting one here would put off the one that is due.
      owner.wake();
    }
    this.#seq = Math.max(this.#progress.seq, this.#settled.highestSeq());
  }

  /** The `seq` of the latest arrival. */
  get seq(): number {
    return this.#seq;
  }

  /** Rows up to this `seq` are no longer part of the record. */
  get floor(): number {
    return Math.max(this.#progress.cleared, this.#seq - limits.observations);
  }

  nextSeq(): number {
    return ++this.#seq;
  }

  /** Keeps a row whose request may take a while. */
  hold(row: Row): void {
    if (row.seq <= this.floor) return;
    this.#open.put(numberKey(row.seq), row);
    this.#held.set(row.seq, row);
  }

  /** Has the next flush send a settled row that storage refused. */
  keepInMemory(row: Row): void {
    this.#held.delete(row.seq);
    if (row.seq <= this.floor) return;
    this.#unsent.set(row.seq, row);
    this.owner.wake();
  }

  /** `held` says that the row has been stored as open. */
  settle(row: Row, held: boolean): void {
    if (row.seq > this.floor) {
      this.#settled.add(row);
      this.owner.wake();
    }
    if (held) this.#open.delete(numberKey(row.seq));
    this.#held.delete(row.seq);
    this.#unsent.delete(row.seq);
  }

  cancel(cancellation: Cancellation): void {
    this.#cancellations.put(numberKey(cancellation.seq), cancellation);
    this.owner.wake();
  }

  /** Takes every row out of the record at once. The next flush deletes them from D1. */
  clear(): void {
    this.#progress.seq = this.#progress.cleared = this.#seq;
    this.#saved.put("", this.#progress);
    this.#settled.removeThrough(this.#settled.last);
    for (const store of [this.#open, this.#cancellations]) store.clear();
    for (const rows of [this.#held, this.#unsent]) rows.clear();
    this.owner.wake();
  }

  /** Empties the outbox, and takes no more rows. */
  close(): void {
    this.clear();
    this.#settled.close();
  }

  /** A page of the record as it is at the time of the call, newest first. */
  async page(filter: Filter, before: number, limit: number): Promise<Row[]> {
    // Taken before the flush, so that a row which settles meanwhile is in one place or in both.
    const open = matching(filter, [...this.#held.values()]);
    const below = Math.min(before, this.#seq + 1);
    await this.flush();
    const { floor } = this;
    const settled = await this.table.page(filter, floor, below, limit);
    return [...new Map([...open, ...settled].map((row) => [row.seq, row])).values()]
      .filter(({ seq }) => seq > floor && seq < below)
      .sort((a, b) => b.seq - a.seq)
      .slice(0, limit);
  }

  /** Resolves when D1 has all that had settled by the time of the call. Flushes take turns. */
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
    // Under load the queue is never empty, so a flush ends at what was there when it began.
    const through = this.#settled.last;
    const cancellations = this.#cancellations.list();
    const unsent = [...this.#unsent.values()];
    await this.#sendSettled(through);
    // After the queue, since a row that is kept in memory is newer than any entry of it there.
    await this.#sendUnsent(unsent);
    for (const [key, cancellation] of cancellations) {
      const row = await this.table.cancel(cancellation);
      this.#cancellations.delete(key);
      if (row && row.seq > this.floor) this.owner.cancelled(row, cancellation.at - row.at);
    }
    const { floor } = this;
    const { cleared, deleted } = this.#progress;
    if (cleared > deleted || floor >= deleted + TRIM_STEP) {
      await this.table.deleteThrough(floor);
      this.#progress.deleted = floor;
      this.#saved.put("", this.#progress);
    }
  }

  async #sendUnsent(rows: Row[]) {
    await this.table.write(rows);
    for (const row of rows) if (this.#unsent.get(row.seq) === row) this.#unsent.delete(row.seq);
  }

  async #sendSettled(through: number) {
    const queue = this.#settled;
    for (let batch = queue.oldest(through); batch; batch = queue.oldest(through)) {
      await this.table.write(batch.rows);
      this.#progress.seq = Math.max(this.#progress.seq, ...batch.rows.map(({ seq }) => seq));
      this.#saved.put("", this.#progress);
      queue.removeThrough(batch.place);
    }
  }
}
