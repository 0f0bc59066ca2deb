// Builds dist/, or only the targets that are named. A target is skipped if its sources are as they
// were at its last build.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Results } from "../clients/known.ts";
import { NOTICES, writeNotices } from "./notices.ts";

process.chdir(join(import.meta.dirname, ".."));

process.env.WRANGLER_SEND_METRICS = "false";
process.env.WRANGLER_HIDE_BANNER = "true";

/** The console and the CLI bundle parts of the Worker, and all three bundle parts of the rest. */
const SHARED = ["core/**", "catalog/**", "worker/**", "findings/**", "driver/*.ts"];

/** Bundled CommonJS packages ask for Node's own modules with it. */
const DEFINE_REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

const targets = {
  console: {
    sources: ["console/**", "clients/known.ts", "clients/known/*", ...SHARED],
    build: buildConsole,
  },
  worker: { sources: ["wrangler.toml", ...SHARED], build: buildWorker },
  cli: { sources: ["cli/**", "bin/**", "clients/known.ts", ...SHARED], build: buildCli },
  driver: { sources: ["driver/*.ts"], build: buildDriver },
  clients: {
    sources: ["clients/careful/*", "clients/drivers/*.js", "driver/*.ts"],
    build: buildClients,
  },
  // Only a package needs these, so npm start does not wait for them.
  ...(process.argv.includes("--types") && {
    types: { sources: ["cli/**", ...SHARED], build: buildTypes },
  }),
};

const named = process.argv.slice(2).filter((word) => word !== "--types");
if (!named.every((name) => name in targets)) {
  console.error(`The targets are ${Object.keys(targets).join(", ")}.`);
  process.exit(2);
}

for (const [name, { sources, build }] of Object.entries(targets)) {
  if (named.length > 0 && !named.includes(name)) continue;
  const stamp = `dist/.${name}.sha256`;
  const digest = digestOf([
    ...sources,
    "package.json",
    "package-lock.json",
    "scripts/{build,notices}.ts",
  ]);
  if (existsSync(`dist/${name}`) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest)
    continue;
  console.error(`Building the ${name}…`);
  rmSync(`dist/${name}`, { recursive: true, force: true });
  rmSync(stamp, { force: true });
  mkdirSync(`dist/${name}`, { recursive: true });
  await build();
  writeFileSync(stamp, digest);
}

function digestOf(patterns: string[]): string {
  const files = globSync(patterns, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash("sha256");
  for (const file of files.sort()) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

async function buildConsole() {
  const { build, runnerImport } = await import("vite");
  await build({
    root: "console",
    logLevel: "warn",
    build: { outDir: "../dist/console", emptyOutDir: true, license: { fileName: NOTICES } },
  });
  // Node cannot run the Worker's TypeScript as it is, so Vite loads it.
  const { module } = await runnerImport<{ DOCUMENTS: { file: string; make(): unknown }[] }>(
    "./worker/routes/api/documents.ts",
  );
  for (const { file, make } of module.DOCUMENTS)
    writeFileSync(`dist/console/${file}`, JSON.stringify(make()));
  const { readPublished } = await import("../cli/report/elsewhere.ts");
  const { currentDigests } = await import("../clients/publish/digest.ts");
  const results: Results = { digests: currentDigests(), sweeps: readPublished() };
  writeFileSync("dist/console/results.json", JSON.stringify(results));
}

/** The bundle is the very one that a deployment uploads. */
async function buildWorker() {
  const wrangler = "node_modules/wrangler/bin/wrangler.js";
  const metafile = "dist/worker/meta.json";
  const flags = ["--dry-run", "--outdir", "dist/worker", "--metafile", metafile];
  execFileSync(process.execPath, [wrangler, "deploy", ...flags], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  writeNotices("dist/worker", JSON.parse(readFileSync(metafile, "utf8")));
  for (const file of [metafile, "dist/worker/README.md"]) rmSync(file, { force: true });

  // Wrangler is slow to load, so its reading of wrangler.toml is kept for the local server.
  const { unstable_getMiniflareWorkerOptions } = await import("wrangler");
  const { modulesRules, assets, rootPath, ...options } =
    unstable_getMiniflareWorkerOptions("wrangler.toml").workerOptions;
  writeFileSync("dist/worker/options.json", JSON.stringify(options));
}

async function buildCli() {
  const { build } = await import("esbuild");
  const { metafile } = await build({
    metafile: true,
    entryPoints: {
      main: "cli/main.ts",
      index: "cli/index.ts",
      host: "cli/library/host.ts",
      stdio: "cli/stdio/main.ts",
      reaper: "cli/process/reaper.ts",
    },
    outdir: "dist/cli",
    bundle: true,
    splitting: true,
    // Other packages are bundled, which takes a quarter off a command's start. These two find files
    // by their own place. From dist/cli, the path of the second is the same as in the source.
    external: ["miniflare", "../../bin/node.js"],
    banner: { js: DEFINE_REQUIRE },
    platform: "node",
    format: "esm",
    target: "node20",
  });
  writeNotices("dist/cli", metafile);
  await build({ entryPoints: ["cli/local/migrator.ts"], outdir: "dist/cli", format: "esm" });
}

async function buildDriver() {
  const { build } = await import("esbuild");
  await build({
    entryPoints: ["driver/index.ts"],
    outdir: "dist/driver",
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
  });
}

/** What `sweep --client` starts. The SDK stays a package of its own, as it is in an application. */
async function buildClients() {
  const { build } = await import("esbuild");
  await build({
    entryPoints: {
      reference: "clients/drivers/sdk-2.js",
      careful: "clients/drivers/careful.js",
      front: "clients/drivers/front.js",
    },
    outdir: "dist/clients",
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
}

async function buildTypes() {
  execFileSync(
    process.execPath,
    ["node_modules/typescript/bin/tsc", "-p", "cli/tsconfig.types.json"],
    {
      stdio: ["ignore", 2, 2],
    },
  );
}
