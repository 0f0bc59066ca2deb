import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../errors.ts";
import { readJson, writePrivate } from "./data-folder.ts";

const secretsSchema = z.object({ secret: z.string().min(32), ownerToken: z.string().min(16) });

/** The folder's `SECRET` and owner's token, made on first use. */
export function loadSecrets(folder: string): z.infer<typeof secretsSchema> {
  const file = join(folder, "secrets.json");
  if (!existsSync(file)) {
    writePrivate(folder, "secrets.json", {
      secret: randomBytes(32).toString("hex"),
      ownerToken: randomBytes(20).toString("hex"),
    });
  }
  const secrets = secretsSchema.safeParse(readJson(file));
  if (secrets.success) return secrets.data;
  throw new UserError(
    `${file} is damaged. Restore it, or delete it to start again with new tokens and an empty record.`,
  );
}
