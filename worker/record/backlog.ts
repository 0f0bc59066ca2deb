import { numberKey, type Store } from "../store.ts";
import type { Row } from "./observation.ts";

/** A row's JSON is under 30 KB, so a parcel is well within the 2 MB of a stored value. */
const PARCEL_ROWS = 16;
const BATCH_ROWS = 500;
/** With one parcel more, and in three-byte characters, this is under the 2 MB that D1 takes in a value. */
const BATCH_CHARACTERS = 300_000;

interface Batch {
  rows: Row[];
  /** The highest `seq` among them. */
  seq: number;
  /** Takes them out of the backlog. */
  remove(): void;
}

/**
 * Settled rows that D1 does not have yet. Those that share a commit share a write too: a parcel,
 * which is their JSON under the highest `seq` among them.
 */
export class Backlog {
  readonly #unwritten: Row[] = [];

  constructor(private readonly parcels: Store<string>) {}

  /** The highest `seq` that is here, or 0. */
  get seq(): number {
    const [newest] = this.parcels.list({ reverse: true, limit: 1 });
    return Number(newest?.[0] ?? 0);
  }

  add(row: Row): void {
    this.#unwritten.push(row);
    this.parcels.defer(() => this.#write());
  }

  clear(): void {
    this.parcels.clear();
  }

  /** The oldest rows, as many as go in one query, from parcels with no `seq` above `through`. */
  next(through: number): Batch | undefined {
    const keys: string[] = [];
    const rows: Row[] = [];
    let characters = 0;
    for (const [key, json] of this.parcels.scan()) {
      if (Number(key) > through) break;
      keys.push(key);
      rows.push(...JSON.parse(json));
      characters += json.length;
      if (rows.length >= BATCH_ROWS || characters >= BATCH_CHARACTERS) break;
    }
    if (keys.length === 0) return undefined;
    const remove = () => {
      for (const key of keys) this.parcels.delete(key);
    };
    return { rows, seq: Number(keys.at(-1)), remove };
  }

  #write() {
    while (this.#unwritten.length > 0) {
      const rows = this.#unwritten.splice(0, PARCEL_ROWS);
      this.parcels.put(numberKey(Math.max(...rows.map(({ seq }) => seq))), JSON.stringify(rows));
    }
  }
}
