import { Command } from "commander";
import type { Run } from "../worker/types.ts";
import { type Address, Api, ApiError } from "./api.ts";
import { UserError } from "./errors.ts";
import { isLocal } from "./http.ts";
import { defaultDataFolder, runningServer } from "./local/data-folder.ts";
import type { UpstreamOptions } from "./local/options.ts";
import { httpUrl, isToken } from "./options.ts";
import type { Tap } from "./wire/tap.ts";

/** Which Misfire a command talks to. */

export interface TargetOptions {
  url?: string;
  token?: string;
  data?: string;
}

/** What a command uses when it is given no `--url`. */
type Fallback =
  /** A server of its own, with a temporary folder. */
  | "private"
  /** The local server if one is running, else a private one. */
  | "running"
  /** The local server, which is started from its data folder if it is not running. */
  | "local";

export interface Target {
  api: Api;
  /** The server was started for this command, and stops with it. */
  started: boolean;
}

export const serverCommand = (name: string) =>
  new Command(name)
    .optionsGroup("Server:")
    .option("--url <url>", "a running Misfire to use")
    .option("--token <token>", "its API token (default: MISFIRE_TOKEN)")
    .option("--data <dir>", "the data folder of the local server")
    .optionsGroup("Options:");

export async function withServer<T>(
  options: TargetOptions & UpstreamOptions & { tap?: Tap | undefined },
  fallback: Fallback,
  work: (target: Target) => Promise<T>,
): Promise<T> {
  const { upstream, upstreamTimeout, onForward, onEnding, tap } = options;
  const hasUpstream = needsOwnServer(options);
  const folder = options.data ?? defaultDataFolder();
  const wantsLocal = !hasUpstream && (fallback !== "private" || options.data !== undefined);
  const address = givenAddress(options) ?? (wantsLocal ? runningServer(folder) : undefined);
  if (address) {
    // Some of the API is public, so a missing token is a mistake only once the server says so.
    return work({ api: new Api(address), started: false }).catch((error) => {
      if (address.token || !(error instanceof ApiError) || error.status !== 401) throw error;
      throw new UserError(`${address.url} wants an API token. Give --token, or set MISFIRE_TOKEN.`);
    });
  }

  // Miniflare takes a while to load, and the commands that find a server do without it.
  const { startLocalServer } = await import("./local/server.ts");
  const server = await startLocalServer(
    fallback === "local"
      ? { data: folder }
      : { upstream, upstreamTimeout, onForward, onEnding, tap },
  );
  try {
    return await work({ api: new Api(server), started: true });
  } finally {
    await server.stop();
  }
}

/** Whether there is an upstream, which only a server that is started for it can have. */
export function needsOwnServer({
  upstream,
  upstreamTimeout,
  url,
}: TargetOptions & UpstreamOptions): boolean {
  if (upstream === undefined && upstreamTimeout === undefined) return false;
  if (url === undefined) return true;
  throw new UserError(
    'An upstream cannot be given to the Misfire at --url: a deployed copy fetches no URL that a user gives it, and starts no program. Leave out --url, or start that server with "misfire serve --upstream TARGET".',
  );
}

export function givenAddress(options: TargetOptions): Address | undefined {
  if (options.url !== undefined) {
    return { url: givenUrl(options.url).origin, token: givenToken(options) ?? "" };
  }
  if (options.token !== undefined) throw new UserError("--token needs --url too.");
  return undefined;
}

export function givenUrl(text: string): URL {
  const url = httpUrl(text);
  if (url) return url;
  throw new UserError(`--url takes a URL such as http://127.0.0.1:8787, and got "${text}".`);
}

export function givenToken(options: TargetOptions): string | undefined {
  const token = (options.token ?? process.env.MISFIRE_TOKEN)?.trim() || undefined;
  if (token === undefined || isToken(token)) return token;
  throw new UserError("The token has a space or a character that is not ASCII. Copy it again.");
}

/** A run's URL by way of the address that we reach the API at. */
export const urlVia = ({ address }: Api, run: Run) =>
  new URL(new URL(run.url).pathname, address.url);

/**
 * The URL to give a client on this machine. A local server's public URL may lead nowhere from
 * here, but OAuth binds its tokens to that URL and no other.
 */
export function clientUrl(api: Api, run: Run): string {
  const local = isLocal(new URL(api.address.url));
  return local && !run.script.server?.oauth ? urlVia(api, run).href : run.url;
}
