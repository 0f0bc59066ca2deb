// Takes a logged-in Wrangler to a working copy. Every step is safe to run again.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { UserError } from "../cli/errors.ts";
import { packageRoot } from "../cli/package-root.ts";
import { command, type Invocation } from "./deploy/command.ts";
import { readWorkerConfig, type WorkerConfig } from "./deploy/config.ts";
import { missingSecrets } from "./deploy/secrets.ts";
import { provision } from "./deploy/stores.ts";
import { Wrangler } from "./deploy/wrangler.ts";

/** The line of Wrangler's output file that says where a deploy went. */
const deployedSchema = z.object({ type: z.literal("deploy"), targets: z.array(z.string()) });

command("deploy", "Deploy the Worker, with its stores and secrets, to Cloudflare.", deploy);

function deploy({ configFile, dryRun, scratch }: Invocation) {
  const config = readWorkerConfig(configFile);
  if (dryRun) {
    upload(config, {}, scratch, "--dry-run");
    console.log("The Worker builds, and its configuration is sound. Nothing was deployed.");
    return;
  }

  console.log("Looking at what the Cloudflare account has…");
  const wrangler = new Wrangler(packageRoot, ["--config", configFile]);
  const secrets = missingSecrets(wrangler);
  const provisioned = provision(wrangler, config);
  // Before the code, which may need the new columns from its first request.
  wrangler.show([
    "d1",
    "migrations",
    "apply",
    config.d1_databases[0].binding,
    "--remote",
    "--force",
  ]);

  // Before the upload, which can set the token and still fail at a later step.
  const token = secrets.OWNER_TOKEN && handOver(secrets.OWNER_TOKEN, configFile);
  const targets = upload(provisioned, secrets, scratch);
  if (!targets) throw new UserError("Wrangler stopped before deploying. Its output is above.");

  const url = targets.find((target) => target.startsWith("https://")) ?? "https://<your domain>";
  console.log(`
Misfire is deployed.

  Console   ${url}/${token ? `#token=${token}` : ""}
  MCP URL   ${url}/mcp
`);
}

/** Only a terminal is shown a new token, since a job's log may be public. Gives it if it was shown. */
function handOver(token: string, configFile: string): string | undefined {
  if (process.stdout.isTTY) {
    console.log(`\nOWNER_TOKEN will be ${token}\nKeep it: it cannot be read back.\n`);
    return token;
  }
  const file = join(dirname(configFile), ".wrangler", "owner-token");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, token, { mode: 0o600 });
  console.log(
    `\nThe new OWNER_TOKEN is in ${file}. If that is lost, run "wrangler secret put OWNER_TOKEN".\n`,
  );
  return undefined;
}

/** Code and new secrets go up as one version. Gives the URLs and triggers that now lead to it. */
function upload(config: WorkerConfig, secrets: object, scratch: string, ...flags: string[]) {
  const write = (name: string, text: string) => {
    writeFileSync(join(scratch, name), text);
    return join(scratch, name);
  };
  // A copy of the config, so that no account's ids end up in the checkout.
  flags.push("--config", write("wrangler.json", JSON.stringify(config)));
  if (Object.keys(secrets).length > 0)
    flags.push("--secrets-file", write("secrets.json", JSON.stringify(secrets)));
  const output = write("output.jsonl", "");
  new Wrangler(packageRoot).show(["deploy", ...flags], { WRANGLER_OUTPUT_FILE_PATH: output });

  const lines = readFileSync(output, "utf8").split("\n").filter(Boolean);
  return lines.map((line) => deployedSchema.safeParse(JSON.parse(line)).data).find(Boolean)
    ?.targets;
}
