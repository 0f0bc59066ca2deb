import * as z from "zod";
import { UserError } from "../../cli/errors.ts";
import type { WorkerConfig } from "./config.ts";
import type { Wrangler } from "./wrangler.ts";

const placed = z.object({ jurisdiction: z.string().nullish() });
const namespaceSchema = placed.extend({ id: z.string(), title: z.string() });
const databaseSchema = placed.extend({ uuid: z.string(), name: z.string() });

/**
 * Creates the KV namespace and the D1 database if they are missing. Gives the config with the
 * namespace's id in it; Wrangler finds a database by its name.
 *
 * "wrangler deploy" could create both, but not KV in a jurisdiction, and not before the
 * migrations have to run.
 */
export function provision(wrangler: Wrangler, config: WorkerConfig): WorkerConfig {
  const [kv] = config.kv_namespaces;
  const [d1] = config.d1_databases;
  const { JURISDICTION: jurisdiction = "" } = config.vars;
  // The title that Wrangler would give it, so that one made by a plain deploy is found.
  const title = `${config.name}-${kv.binding.toLowerCase()}`;

  const findNamespace = () =>
    wrangler
      .list(["kv", "namespace", "list"], namespaceSchema)
      .find((it) => (kv.id ? it.id === kv.id : it.title === title));
  const namespace = findNamespace();
  const database = wrangler
    .list(["d1", "list", "--json"], databaseSchema)
    .find((it) => (d1.database_id ? it.uuid === d1.database_id : it.name === d1.database_name));

  if (kv.id && !namespace) throw unknownId("KV namespace", kv.id);
  if (d1.database_id && !database) throw unknownId("D1 database", d1.database_id);
  if (namespace) requireIn(jurisdiction, `KV namespace "${namespace.title}"`, namespace);
  if (database) requireIn(jurisdiction, `D1 database "${database.name}"`, database);

  const create = (what: string, command: string[], name: string) => {
    console.log(`Creating the ${what} "${name}"${jurisdiction && ` in "${jurisdiction}"`}…`);
    const where = jurisdiction ? ["--jurisdiction", jurisdiction] : [];
    wrangler.capture([...command, "create", name, ...where]);
  };
  if (!namespace) create("KV namespace", ["kv", "namespace"], title);
  if (!database) create("D1 database", ["d1"], d1.database_name);

  const id = (namespace ?? findNamespace())?.id;
  if (!id) throw new UserError(`Cloudflare does not list "${title}" yet. Deploy again shortly.`);
  return { ...config, kv_namespaces: [{ ...kv, id }] };
}

/** Going on would leave data where it was promised not to be, or every account without its own. */
function requireIn(wanted: string, what: string, { jurisdiction }: z.infer<typeof placed>) {
  const actual = jurisdiction ?? "";
  if (actual === wanted) return;
  throw new UserError(
    `JURISDICTION is "${wanted}", but the ${what} was created with "${actual}", and a store cannot move. Set JURISDICTION to "${actual}", or deploy a fresh copy under a new "name" and "database_name".`,
  );
}

const unknownId = (what: string, id: string) =>
  new UserError(
    `This Cloudflare account has no ${what} with the id "${id}". Correct the id, or remove it to have one created.`,
  );
