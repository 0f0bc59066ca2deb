import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type * as z from "zod";
import { UserError } from "../../cli/errors.ts";
import { packageRoot } from "../../cli/package-root.ts";

const BIN = join(packageRoot, "node_modules/wrangler/bin/wrangler.js");

/** No telemetry, and no banner, which checks for updates. */
const QUIET = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
};

/** What Wrangler says when it has no credentials and no terminal to ask at. */
const NOT_LOGGED_IN = /necessary to set a CLOUDFLARE_API_TOKEN/;

/** The project's own Wrangler, run in one folder with the same flags after every command. */
export class Wrangler {
  readonly #cwd: string;
  readonly #flags: string[];

  constructor(cwd: string, flags: string[] = []) {
    this.#cwd = cwd;
    this.#flags = flags;
  }

  /** Runs a command in the person's terminal, where it can ask them questions. */
  show(args: string[], env: Record<string, string> = {}): void {
    const { status } = this.#spawn(args, "inherit", env);
    if (status !== 0) throw new UserError(`${nameOf(args)} failed. Its output is above.`);
  }

  /** Runs a command out of sight, and gives its output. A failure's message has Wrangler's words. */
  capture(args: string[]): string {
    const { status, stdout, stderr, error } = this.#spawn(args, "pipe");
    if (status === 0) return stdout;
    if (NOT_LOGGED_IN.test(stderr)) {
      throw new UserError(
        'Wrangler is not logged in. Run "npx wrangler login", or set CLOUDFLARE_API_TOKEN.',
      );
    }
    throw new UserError(`${nameOf(args)} failed:\n${error?.message ?? stderr.trim()}`);
  }

  /** The items that a command prints as a JSON array. */
  list<T>(args: string[], item: z.ZodType<T>): T[] {
    const output = this.capture(args);
    // Notices, such as the one about a proxy, can come first.
    return item.array().parse(JSON.parse(output.slice(output.search(/^\[/m))));
  }

  #spawn(args: string[], stdio: "inherit" | "pipe", env: Record<string, string> = {}) {
    return spawnSync(process.execPath, [BIN, ...args, ...this.#flags], {
      cwd: this.#cwd,
      env: { ...process.env, ...QUIET, ...env },
      stdio,
      encoding: "utf8",
    });
  }
}

function nameOf(args: string[]): string {
  const flag = args.findIndex((arg) => arg.startsWith("-"));
  return `"wrangler ${(flag < 0 ? args : args.slice(0, flag)).join(" ")}"`;
}
