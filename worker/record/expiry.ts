import { lt } from "drizzle-orm";
import { limits } from "../limits.ts";
import { DELETE_BATCH, deleteSome } from "./queries.ts";
import { observations } from "./table.ts";

/** The free plan allows 50 queries an invocation. What is left waits for the next one. */
const MAX_QUERIES = 45;

/** Deletes expired rows of every account, idle or not. Reads already hide them. */
export async function expireObservations(d1: D1Database): Promise<void> {
  const expired = lt(observations.at, Date.now() - limits.retentionMs);
  for (let query = 0; query < MAX_QUERIES; query++) {
    if ((await deleteSome(d1, expired)) < DELETE_BATCH) return;
  }
}
