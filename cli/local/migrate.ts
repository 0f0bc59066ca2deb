import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { packageRoot } from "../package-root.ts";

const FOLDER = join(packageRoot, "migrations");

/** Applies the D1 migrations that are missing, each whole or not at all, and notes them as Wrangler does. */
export async function migrate(miniflare: Miniflare): Promise<void> {
  const db = await miniflare.getD1Database("DB");
  const [, applied] = await db.batch<{ name: string }>([
    db.prepare(
      "create table if not exists d1_migrations (id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)",
    ),
    db.prepare("select name from d1_migrations"),
  ]);
  const done = new Set(applied?.results.map(({ name }) => name));
  for (const name of readdirSync(FOLDER).sort()) {
    if (!name.endsWith(".sql") || done.has(name)) continue;
    const statements = readFileSync(join(FOLDER, name), "utf8").split("--> statement-breakpoint");
    await db.batch([
      ...statements.map((statement) => db.prepare(statement)),
      db.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}
