import { sql } from "drizzle-orm";
import { index, integer, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Row } from "./observation.ts";

/**
 * What a healthy tool call has in each column that can be filtered. D1 bills a row for every
 * index entry, so those columns are indexed for all other values only: such calls are the bulk
 * of a record, and a filter for them finds a page without help.
 */
export const USUAL = {
  category: "tools",
  phase: "tool_execution",
  method: "tools/call",
  outcome: "result",
} as const;

export const FACETS = ["category", "phase", "method", "outcome"] as const;

/** SQLite uses a partial index only for a query that repeats its condition word for word. */
export const isUnusual = (facet: (typeof FACETS)[number]) =>
  sql.raw(`${facet} != '${USUAL[facet]}'`);

/** After a change here, `npm run migrations` writes the SQL for it. */
export const observations = sqliteTable(
  "observations",
  {
    /** The account's random generation. Nothing else in a row says whose it is. */
    generation: text("generation").notNull(),
    seq: integer("seq").notNull(),
    runId: text("run_id").notNull(),
    at: integer("at").notNull(),
    caller: text("caller"),
    /** The caller's first word, by which a name is found with or without its version. */
    callerWord: text("caller_word").generatedAlwaysAs(
      sql`substr(caller, 1, instr(caller || ' ', ' ') - 1)`,
      { mode: "virtual" },
    ),
    scenario: text("scenario").notNull(),
    httpMethod: text("http_method").notNull(),
    method: text("method"),
    name: text("name"),
    rpcId: text("rpc_id", { mode: "json" }).$type<Row["rpcId"]>(),
    revision: text("revision"),
    phase: text("phase").$type<Row["phase"]>().notNull(),
    category: text("category").$type<Row["category"]>().notNull(),
    headers: text("headers", { mode: "json" }).$type<Row["headers"]>().notNull(),
    params: text("params", { mode: "json" }).$type<Row["params"]>(),
    status: integer("status"),
    outcome: text("outcome").$type<Row["outcome"]>().notNull(),
    errorCode: real("error_code"),
    faults: text("faults", { mode: "json" }).$type<Row["faults"]>().notNull(),
    durationMs: integer("duration_ms"),
    cancelled: integer("cancelled", { mode: "boolean" }).notNull(),
    executed: integer("executed", { mode: "boolean" }),
    retryOf: integer("retry_of"),
    retryGapMs: integer("retry_gap_ms"),
    mistakes: text("mistakes", { mode: "json" }).$type<Row["mistakes"]>().notNull().default([]),
    markers: text("markers", { mode: "json" }).$type<Row["markers"]>().notNull().default([]),
  },
  (table) => [
    uniqueIndex("by_account").on(table.generation, table.seq),
    index("by_run").on(table.generation, table.runId, table.seq),
    index("by_caller").on(table.generation, table.callerWord, table.seq),
    index("by_time").on(table.generation, table.at, table.seq),
    ...FACETS.map((facet) =>
      index(`by_${facet}`).on(table.generation, table[facet], table.seq).where(isUnusual(facet)),
    ),
    index("by_age").on(table.at),
  ],
);
