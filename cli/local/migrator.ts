// A Worker, which runs beside Misfire's own. Reaching D1 from Node would add a fifth to the start-up.
import type { Miniflare } from "miniflare";

export type Migration = {
  name: string;
  statements: string[];
};

interface Env {
  DB: Awaited<ReturnType<Miniflare["getD1Database"]>>;
  MIGRATIONS: Migration[];
}

/** Applies the migrations that are missing, each whole or not at all, and notes them as Wrangler does. */
async function apply({ DB: db, MIGRATIONS }: Env): Promise<void> {
  const [, applied] = await db.batch<{ name: string }>([
    db.prepare(
      "create table if not exists d1_migrations (id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)",
    ),
    db.prepare("select name from d1_migrations"),
  ]);
  const done = new Set(applied?.results.map(({ name }) => name));
  for (const { name, statements } of MIGRATIONS) {
    if (done.has(name)) continue;
    await db.batch([
      ...statements.map((statement) => db.prepare(statement)),
      db.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}

export default {
  /** It reads nothing of the request, so its socket needs no guard. */
  fetch: (_: Request, env: Env) =>
    apply(env).then(
      () => new Response(),
      (error) => new Response(String(error), { status: 500 }),
    ),
};
