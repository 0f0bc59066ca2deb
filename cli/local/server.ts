import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  convertV4MiniflareOptions,
  Miniflare,
  type V4MiniflareOptions,
  type V4WorkerOptions,
} from "miniflare";
import type { Address } from "../api.ts";
import { describeError, UserError } from "../errors.ts";
import { packageRoot } from "../package-root.ts";
import { atExit } from "../process/exit.ts";
import { temporaryFolder, withTmpdir } from "../process/temporary.ts";
import type { Bridge } from "../upstream/bridge.ts";
import type { Tap } from "../wire/tap.ts";
import { serveAsset } from "./assets.ts";
import { announce, lockFolder } from "./data-folder.ts";
import "./guard-runtime.ts";
import { note } from "../terminal.ts";
import { migrate, migratorFor } from "./migrate.ts";
import type { ServerOptions, UpstreamOptions } from "./options.ts";
import { openRelay } from "./relay.ts";
import { loadSecrets } from "./secrets.ts";

const EXPIRY_INTERVAL_MS = 15 * 60_000;
const ANY_ADDRESS = ["0.0.0.0", "::"];

/** Miniflare's own options, and those of Misfire's Worker. */
type Options = V4MiniflareOptions & V4WorkerOptions;

export interface LocalServer extends Address {
  data: string;
  miniflare: Miniflare;
  /** Runs the cron trigger now. */
  expire(): Promise<void>;
  stop(): Promise<void>;
}

/** Runs the built Worker in Miniflare. Tests put their own parts in with `adjust`. */
export async function startLocalServer(
  options: ServerOptions & UpstreamOptions & { tap?: Tap | undefined } = {},
  adjust = (miniflare: Options) => miniflare,
): Promise<LocalServer> {
  const { host = "127.0.0.1", port = 0 } = options;
  const cleanUps: (() => unknown)[] = [];
  const stop = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };

  try {
    const temporary = temporaryFolder("server");
    cleanUps.push(temporary.remove);
    const data = resolve(options.data ?? temporary.path);
    cleanUps.push(await lockFolder(data));
    const { secret, ownerToken } = loadSecrets(data);
    const token = options.token ?? ownerToken;

    const bridge = await openBridge(options, secret);
    cleanUps.push(() => bridge?.close());

    const relay = await openRelay(host, port, options.tap);
    cleanUps.push(relay.close);
    const url = `http://${hostInUrl(host)}:${relay.port}`;
    cleanUps.push(atExit(announce(data, { url, token, data })));

    const secrets = { SECRET: secret, OWNER_TOKEN: token };
    const main = adjust(miniflareOptions(options, data, secrets, bridge));
    const all = convertV4MiniflareOptions({ ...main, workers: [main, migratorFor(main)] });
    const miniflare = withTmpdir(temporary.path, () => new Miniflare(all));
    // After a failed start this fails too, with the same error, and the rest must still be undone.
    cleanUps.push(() => miniflare.dispose().catch(() => {}));
    await miniflare.ready.catch(explainFailedStart);
    await migrate(miniflare, data);
    relay.forwardTo(Number((await miniflare.unsafeGetDirectURL()).port));

    const expire = async () => {
      const response = await miniflare.dispatchFetch("http://localhost/cdn-cgi/local/scheduled");
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    };
    let expiring = Promise.resolve();
    const expireInBackground = () => {
      expiring = expire().catch((error) => note(`Expiry failed: ${describeError(error)}`));
    };
    const timer = setInterval(expireInBackground, EXPIRY_INTERVAL_MS).unref();
    cleanUps.push(
      () => expiring,
      () => clearInterval(timer),
    );
    if (options.data) expireInBackground();

    return { url, token, data, miniflare, expire, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function explainFailedStart(error: unknown): never {
  const text = describeError(error);
  if (!text.includes("No CA certificates")) throw error;
  throw new UserError(
    "workerd, which runs the server, does not start on a machine with no CA certificates. Install them, as with apt-get install ca-certificates.",
  );
}

/** The official client takes a while to load, and only an upstream needs it. */
async function openBridge(options: UpstreamOptions, secret: string): Promise<Bridge | undefined> {
  if (options.upstream === undefined) {
    if (options.upstreamTimeout === undefined) return undefined;
    throw new UserError("--upstream-timeout needs --upstream too.");
  }
  const { Bridge } = await import("../upstream/bridge.ts");
  return new Bridge(options.upstream, options, secret);
}

function hostInUrl(host: string): string {
  if (ANY_ADDRESS.includes(host)) return "127.0.0.1";
  return host.includes(":") ? `[${host}]` : host;
}

function miniflareOptions(
  options: ServerOptions,
  data: string,
  secrets: Record<string, string>,
  bridge: Bridge | undefined,
): Options {
  const { host = "127.0.0.1", publicUrl, rateLimit, settings } = options;
  const built = join(packageRoot, "dist/worker");
  const worker = JSON.parse(readFileSync(join(built, "options.json"), "utf8"));
  if (!rateLimit) {
    delete worker.ratelimits.MCP_LIMITER;
    delete worker.bindings.DAILY_LIMIT;
  }
  // Settings that a deployment keeps in wrangler.toml do not hold for a local server.
  delete worker.bindings.JURISDICTION;
  const hosts = [
    ANY_ADDRESS.includes(host) ? "ip" : hostInUrl(host),
    publicUrl && new URL(publicUrl).hostname,
  ];

  return {
    ...worker,
    name: "misfire",
    modulesRoot: built,
    modules: [{ type: "ESModule", path: join(built, "index.js") }],
    bindings: {
      ...worker.bindings,
      ...secrets,
      ALLOWED_HOSTS: hosts.filter(Boolean).join(","),
      MCP_ORIGIN: publicUrl ?? "",
      ...settings,
    },
    serviceBindings: {
      ASSETS: serveAsset,
      ...(bridge && { UPSTREAM: bridge.accept.bind(bridge) }),
    },
    resourcePersistencePath: join(data, "state"),
    // Miniflare's front door rewrites requests and responses. This socket leads straight in.
    unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
    unsafeTriggerHandlers: true,
    port: 0,
    cf: false,
    cacheAPI: false,
    handleStructuredLogs: logger(data),
  };
}

/** workerd reports every moved alarm, and every broken stream, though here those are the point. */
const SCRIPTED =
  /The script cut|[Dd]isconnected|Network connection lost|Connection reset|Broken pipe|alarm handler canceled/;

/** On a full disk, each request would log a stack. */
function logger(data: string) {
  const full = `The server cannot record requests, since the disk that holds ${data} is full.`;
  let last = "";
  return ({ message }: { message: string }) => {
    if (SCRIPTED.test(message)) return;
    const line = /SQLITE_FULL|No space left/.test(message) ? full : message;
    if (line !== full || last !== full) note(line);
    last = line;
  };
}
