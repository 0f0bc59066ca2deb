// Puts the console's build on Pages, with the Function that forwards to the deployed Worker.
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../cli/errors.ts";
import { packageRoot } from "../cli/package-root.ts";
import { command, type Invocation } from "./deploy/command.ts";
import { readPagesConfig, readWorkerConfig } from "./deploy/config.ts";
import { deployedSecrets } from "./deploy/secrets.ts";
import { Wrangler } from "./deploy/wrangler.ts";

const FOLDER = join(packageRoot, "console");
/** Named outright. Pages would take the checkout's branch, and make a preview of any other. */
const BRANCH = "main";

command("deploy:console", "Deploy the console to Cloudflare Pages.", deployConsole);

function deployConsole({ configFile, dryRun, scratch }: Invocation) {
  const worker = readWorkerConfig(configFile);
  const { name, services } = readPagesConfig(join(FOLDER, "wrangler.toml"));
  if (services[0].service !== worker.name) {
    throw new UserError(
      `console/wrangler.toml forwards to "${services[0].service}", but the Worker is "${worker.name}". Set "service" there to that name.`,
    );
  }
  // Pages commands take no --config, and find theirs and the Function by the folder.
  const pages = new Wrangler(FOLDER);
  if (dryRun) {
    pages.show(["pages", "functions", "build", "--outdir", scratch]);
    console.log("The Function builds. Nothing was deployed.");
    return;
  }

  if (!deployedSecrets(new Wrangler(packageRoot, ["--config", configFile]))) {
    throw new UserError(`The Worker "${worker.name}" is not deployed. Run "npm run deploy" first.`);
  }
  const projectSchema = z.object({ "Project Name": z.string() });
  const projects = pages.list(["pages", "project", "list", "--json"], projectSchema);
  if (!projects.some((project) => project["Project Name"] === name))
    pages.show(["pages", "project", "create", name, "--production-branch", BRANCH]);
  pages.show(["pages", "deploy", "--branch", BRANCH]);

  if (worker.vars.MCP_ORIGIN) return;
  console.warn(
    "\nMCP_ORIGIN is not set, so the console hands out MCP URLs on Pages, which hides a client's disconnect. Set it to the Worker's own origin in wrangler.toml, and run \"npm run deploy\".",
  );
}
