import { type SQL, sql } from "drizzle-orm";
import { limits } from "../../core/limits.ts";
import { DELETE_BATCH, deleteSome } from "./queries.ts";
import { observations as table } from "./table.ts";

/** The free plan allows 50 queries an invocation. What is left waits for the next one. */
const MAX_QUERIES = 45;

/** Deletes expired rows of every account, idle or not. Reads already hide them. */
export async function expireObservations(d1: D1Database): Promise<void> {
  const expired = keysBefore(Date.now() - limits.retentionMs);
  for (let query = 0; query < MAX_QUERIES; query++) {
    if ((await deleteSome(d1, expired)) < DELETE_BATCH) return;
  }
}

/**
 * No index has the time. But an account's rows are numbered as they arrive, so the old ones are
 * those before its first young one. The query hops from account to account, and reads little else.
 */
const keysBefore = (time: number): SQL => sql`
  with recursive accounts(id) as (
    select min(generation) from ${table}
    union all
    select (select min(generation) from ${table} where generation > id) from accounts
    where id is not null
  )
  select generation, seq from accounts cross join ${table}
  where generation = id and seq < coalesce(
    (select seq from ${table} where generation = id and at >= ${time} order by seq limit 1),
    ${Number.MAX_SAFE_INTEGER}
  )`;
