import type { Row } from "../../core/observation.ts";

const BATCH_ROWS = 500;

/** Settled rows that D1 does not have yet, in a table of the Durable Object's own database. */
export class RowQueue {
  /** Counted here, since SQLite would use the number of a deleted row again under a flush. */
  #last: number;
  #closed = false;

  constructor(private readonly sql: SqlStorage) {
    sql.exec(
      "create table if not exists outbox (place integer primary key, seq integer, row text)",
    );
    this.#last = this.#highest("place");
  }

  /** The place of the newest entry. */
  get last(): number {
    return this.#last;
  }

  /** The highest `seq` that is here, or 0. */
  highestSeq(): number {
    return this.#highest("seq");
  }

  /** A row that changes after it has settled is added again, and the later entry wins in D1. */
  add(row: Row): void {
    if (this.#closed) return;
    const insert = "insert into outbox values (?, ?, ?)";
    this.sql.exec(insert, ++this.#last, row.seq, JSON.stringify(row));
  }

  /** The oldest rows, from places up to `through`, and the place of the last of them. */
  oldest(through: number): { rows: Row[]; place: number } | undefined {
    if (this.#closed) return undefined;
    const select = "select place, row from outbox where place <= ? order by place limit ?";
    const entries = this.sql
      .exec<{ place: number; row: string }>(select, through, BATCH_ROWS)
      .toArray();
    const place = entries.at(-1)?.place;
    return place ? { rows: entries.map(({ row }) => JSON.parse(row)), place } : undefined;
  }

  removeThrough(place: number): void {
    if (!this.#closed) this.sql.exec("delete from outbox where place <= ?", place);
  }

  /** The table now belongs to the account's next generation, so late work must leave it alone. */
  close(): void {
    this.#closed = true;
  }

  #highest(column: "place" | "seq"): number {
    const select = `select coalesce(max(${column}), 0) as highest from outbox`;
    return this.sql.exec<{ highest: number }>(select).one().highest;
  }
}
