import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { UserError } from "../../cli/errors.ts";
import { packageRoot } from "../../cli/package-root.ts";

export interface Invocation {
  /** The Worker's wrangler.toml. */
  configFile: string;
  dryRun: boolean;
  /** A private folder, which is deleted at the end. */
  scratch: string;
}

/** Runs a deploy script with its flags. What the person can mend is printed without a stack. */
export function command(name: string, description: string, run: (given: Invocation) => void) {
  const { config, dryRun } = new Command(`npm run ${name} --`)
    .description(description)
    .option("--config <file>", "the Worker's configuration", join(packageRoot, "wrangler.toml"))
    .option("--dry-run", "build and check, without reaching Cloudflare")
    .parse()
    .opts<{ config: string; dryRun?: true }>();

  const parent = join(packageRoot, ".wrangler");
  mkdirSync(parent, { recursive: true });
  const scratch = mkdtempSync(join(parent, "misfire-"));
  // Ctrl-C ends Wrangler too, which fails the step. Outliving it lets the secrets be deleted.
  process.on("SIGINT", () => {});
  try {
    run({
      configFile: resolve(config),
      // Without the "--", npm keeps the flag for itself, and still runs the script.
      dryRun: dryRun ?? process.env.npm_config_dry_run === "true",
      scratch,
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
