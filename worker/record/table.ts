import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Row } from "../../core/observation.ts";

/**
 * D1 bills a row for each index entry, so there is one index, and the table is `WITHOUT ROWID`.
 * After a change here, `npm run migrations` writes the SQL for it. Drizzle does not know that
 * clause, so add it to any SQL that makes the table anew.
 */
export const observations = sqliteTable(
  "observations",
  {
    /** The account's random generation. Nothing else in a row says whose it is. */
    generation: text("generation").notNull(),
    seq: integer("seq").notNull(),
    runId: text("run_id").notNull(),
    at: integer("at").notNull(),
    caller: text("caller"),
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
    primaryKey({ columns: [table.generation, table.seq] }),
    index("by_run").on(table.generation, table.runId, table.seq),
  ],
);
