import { dirname, resolve } from "node:path";
import { experimental_readRawConfig } from "wrangler";
import * as z from "zod";
import { describeError, UserError } from "../../cli/errors.ts";

/** None, or one that D1, KV and Durable Objects all have. */
const JURISDICTIONS = ["", "eu", "us", "fedramp"] as const;

/** What a deployment needs to know of the Worker's config. The rest passes through. */
const workerSchema = z.looseObject({
  name: z.string(),
  main: z.string(),
  assets: z.looseObject({ directory: z.string() }),
  vars: z
    .looseObject({
      JURISDICTION: z.enum(JURISDICTIONS).optional(),
      MCP_ORIGIN: z.string().optional(),
    })
    .default({}),
  kv_namespaces: z.tuple([z.looseObject({ binding: z.string(), id: z.string().optional() })]),
  d1_databases: z.tuple([
    z.looseObject({
      binding: z.string(),
      database_name: z.string(),
      database_id: z.string().optional(),
      migrations_dir: z.string(),
    }),
  ]),
});

const pagesSchema = z.object({
  name: z.string(),
  services: z.tuple([z.object({ service: z.string() })]),
});

export type WorkerConfig = z.infer<typeof workerSchema>;

/** Its paths are made absolute, so that it means the same wherever it is written. */
export function readWorkerConfig(file: string): WorkerConfig {
  const config = read(file, workerSchema);
  const absolute = (path: string) => resolve(dirname(file), path);
  const [database] = config.d1_databases;
  return {
    ...config,
    main: absolute(config.main),
    assets: { ...config.assets, directory: absolute(config.assets.directory) },
    d1_databases: [{ ...database, migrations_dir: absolute(database.migrations_dir) }],
  };
}

export const readPagesConfig = (file: string) => read(file, pagesSchema);

function read<T>(file: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(experimental_readRawConfig({ config: file }).rawConfig);
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : describeError(error);
    throw new UserError(`Mend ${file}, and try again:\n${cause}`);
  }
}
