import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare, V4WorkerOptions } from "miniflare";
import { UserError } from "../errors.ts";
import { ask } from "../http.ts";
import { packageRoot } from "../package-root.ts";
import type { Migration } from "./migrator.ts";

const FOLDER = join(packageRoot, "migrations");
const NAME = "migrator";

/** The Worker that migrates the database of `main`. */
export function migratorFor(main: V4WorkerOptions): V4WorkerOptions {
  const built = join(packageRoot, "dist/cli");
  return {
    name: NAME,
    modulesRoot: built,
    modules: [{ type: "ESModule", path: join(built, "migrator.js") }],
    compatibilityDate: main.compatibilityDate,
    d1Databases: main.d1Databases,
    cacheAPI: main.cacheAPI,
    bindings: { MIGRATIONS: readMigrations() },
    unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
  };
}

export async function migrate(miniflare: Miniflare, data: string): Promise<void> {
  const { status, body: failure } = await ask(await miniflare.unsafeGetDirectURL(NAME));
  if (status === 200) return;
  throw new UserError(
    `The database in ${data} could not be brought up to date (${failure}). Fix that, or choose another folder with --data.`,
  );
}

const readMigrations = (): Migration[] =>
  readdirSync(FOLDER)
    .filter((name) => name.endsWith(".sql"))
    .sort()
    .map((name) => ({
      name,
      statements: readFileSync(join(FOLDER, name), "utf8").split("--> statement-breakpoint"),
    }));
