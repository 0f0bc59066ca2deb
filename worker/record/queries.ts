import { and, between, desc, eq, getTableColumns, lte, type SQL, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/d1";
import type { Row } from "../../core/observation.ts";
import type { Filter } from "./filter.ts";
import { conditionsOf } from "./matching.ts";
import { observations as table } from "./table.ts";

const { generation, ...rowColumns } = getTableColumns(table);

/** How far back a cancellation looks for its request, so that an unknown id costs little. */
const CANCEL_REACH = 10_000;
/** D1 takes 2 MB in a value, and a character can take three bytes. */
const VALUE_CHARACTERS = 600_000;
/** Few enough that one delete stays far inside D1's time limit for a query. */
export const DELETE_BATCH = 5000;

/** An account's rows in D1. */
export class Observations {
  readonly #db;
  readonly #own: SQL;

  constructor(
    d1: D1Database,
    private readonly generation: string,
  ) {
    this.#db = drizzle(d1);
    this.#own = eq(table.generation, generation);
  }

  /** Writing a row again replaces it, so a batch can be sent until it is known to have arrived. */
  async write(rows: Row[]): Promise<void> {
    const columns = Object.entries(rowColumns);
    const tuples = rows.map((row) => {
      const fields: Record<string, unknown> = row;
      const values = columns.map(([key, { dataType }]) =>
        dataType === "json" && fields[key] !== null ? JSON.stringify(fields[key]) : fields[key],
      );
      return JSON.stringify(values);
    });
    // D1 takes 100 bound parameters a query, so all the rows travel in one.
    const names = sql.raw(columns.map(([, { name }]) => name).join(", "));
    const picks = sql.raw(columns.map((_, index) => `value ->> ${index}`).join(", "));
    for (const list of inJsonLists(tuples)) {
      await this.#db.run(
        sql`insert or replace into ${table} (generation, ${names}) select ${this.generation}, ${picks} from json_each(${list})`,
      );
    }
  }

  /** Newest first, with `seq` above `floor` and below `before`. */
  page(filter: Filter, floor: number, before: number, limit: number): Promise<Row[]> {
    const within = and(between(table.seq, floor + 1, before - 1), ...conditionsOf(filter));
    const wanted = filter.run === undefined ? within : this.#newestOfRun(within, limit);
    return this.#db
      .select(rowColumns)
      .from(table)
      .where(and(this.#own, wanted))
      .orderBy(desc(table.seq))
      .limit(limit);
  }

  /** `where` names a run. Left to itself, SQLite would go through the rows of every other too. */
  #newestOfRun(where: SQL | undefined, limit: number): SQL {
    return sql`${table.seq} in (select seq from ${table} indexed by by_run where ${and(this.#own, where)} order by seq desc limit ${limit})`;
  }

  /** Marks the newest request with this id up to `seq` as cancelled, and gives its row. */
  async cancel({
    runId,
    rpcId,
    seq,
  }: Pick<Row, "runId" | "rpcId" | "seq">): Promise<Row | undefined> {
    const named = and(
      eq(table.runId, runId),
      between(table.seq, seq - CANCEL_REACH, seq),
      sql`${table.rpcId} = ${JSON.stringify(rpcId)} and ${table.method} is not null`,
    );
    const [row] = await this.#db
      .update(table)
      .set({ cancelled: true })
      .where(and(this.#own, this.#newestOfRun(named, 1), sql`${table.phase} != 'listen'`))
      .returning(rowColumns);
    return row;
  }

  /** Deletes the rows up to `seq`. */
  async deleteThrough(seq: number): Promise<void> {
    const doomed = sql`select generation, seq from ${table} where ${and(this.#own, lte(table.seq, seq))}`;
    while ((await deleteSome(this.#db.$client, doomed)) === DELETE_BATCH);
  }
}

/** Joins JSON texts into as few arrays as D1's limit on a value allows. */
function* inJsonLists(texts: string[]): Generator<string> {
  let list = "";
  for (const text of texts) {
    if (list.length + text.length > VALUE_CHARACTERS) {
      yield `[${list}]`;
      list = "";
    }
    list += list ? `,${text}` : text;
  }
  if (list) yield `[${list}]`;
}

/** Deletes one batch of the rows whose keys a query gives, and says how many that was. */
export async function deleteSome(d1: D1Database, keys: SQL): Promise<number> {
  const { meta } = await drizzle(d1).run(
    sql`delete from ${table} where (generation, seq) in (${keys} limit ${DELETE_BATCH})`,
  );
  return meta.changes;
}
