import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../../cli/package-root.ts";
import { ACCOUNT, Cloudflare } from "./cloudflare.js";

/**
 * Somebody about to deploy: an empty Cloudflare account, and a home folder with a copy of
 * wrangler.toml. Nothing of the real environment comes along, so no real login can be used.
 */
export async function operator() {
  const cloudflare = await new Cloudflare().listen();
  const home = mkdtempSync(join(tmpdir(), "misfire-operator-"));
  for (const name of ["worker", "dist", "migrations"])
    symlinkSync(join(packageRoot, name), join(home, name), "junction");
  const configFile = join(home, "wrangler.toml");
  const shipped = readFileSync(join(packageRoot, "wrangler.toml"), "utf8");
  writeFileSync(configFile, shipped);

  const env = {
    PATH: process.env.PATH,
    HOME: home,
    NO_COLOR: "1",
    // Wrangler is started many times, and most of a start goes on compiling it.
    NODE_COMPILE_CACHE: join(packageRoot, ".wrangler/compile-cache"),
    WRANGLER_CACHE_DIR: join(home, "cache"),
    CLOUDFLARE_API_BASE_URL: cloudflare.url,
    CLOUDFLARE_API_TOKEN: "token",
    CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
    HTTPS_PROXY: cloudflare.url,
  };

  return {
    cloudflare,
    home,
    env,
    /** Makes their wrangler.toml the shipped one with one change. */
    configure: (from, to) => writeFileSync(configFile, shipped.replace(from, to)),
    /** Runs one of the scripts. Gives its exit code, and all that it printed. */
    run: (script, flags = [], overrides = {}) =>
      new Promise((resolve) => {
        const args = [join(packageRoot, "scripts", script), "--config", configFile, ...flags];
        const options = { env: { ...env, ...overrides } };
        execFile(process.execPath, args, options, (error, stdout, stderr) =>
          resolve({ code: error?.code ?? 0, output: stdout + stderr }),
        );
      }),
    leave() {
      cloudflare.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
