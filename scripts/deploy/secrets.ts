import { randomBytes } from "node:crypto";
import * as z from "zod";
import { UserError } from "../../cli/errors.ts";
import type { Wrangler } from "./wrangler.ts";

const REQUIRED = ["SECRET", "OWNER_TOKEN"];

/** The names of the Worker's secrets, or undefined if it has never been deployed. */
export function deployedSecrets(wrangler: Wrangler): string[] | undefined {
  try {
    const secrets = wrangler.list(["secret", "list"], z.object({ name: z.string() }));
    return secrets.map(({ name }) => name);
  } catch (error) {
    // No other failure may pass for "none": a new SECRET would cut everybody off from their data.
    if (error instanceof UserError && /Worker ".+" not found/.test(error.message)) return undefined;
    throw error;
  }
}

/** New values for the secrets that the Worker needs and does not have. */
export function missingSecrets(wrangler: Wrangler): Record<string, string> {
  const deployed = deployedSecrets(wrangler) ?? [];
  const missing = REQUIRED.filter((name) => !deployed.includes(name));
  return Object.fromEntries(missing.map((name) => [name, randomBytes(32).toString("hex")]));
}
