import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { type Address, Api } from "../api.ts";
import { describeError, UserError } from "../errors.ts";
import { announce, defaultDataFolder, runningServer } from "../local/data-folder.ts";
import { httpUrl, isToken, wholeNumber } from "../options.ts";
import { STOP_SIGNALS } from "../process/exit.ts";
import { note, printUnmasked, some } from "../terminal.ts";
import { type UpstreamFlags, withUpstreamFlags } from "../upstream/flags.ts";
import { upstreamOf } from "../upstream/tools.ts";

const MIN_TOKEN = 16;

interface Options extends UpstreamFlags {
  port: number;
  host: string;
  publicUrl?: string;
  data?: string;
  rateLimit?: boolean;
  json?: boolean;
}

export const serve = withUpstreamFlags(new Command("serve"))
  .description("run Misfire on this machine")
  .option("--port <number>", "the port, or 0 for any free one", wholeNumber(0, 65_535), 8787)
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .option(
    "--public-url <url>",
    "the URL that clients use, behind a tunnel or in a container",
    parseOrigin,
  )
  .option("--data <dir>", "where runs, the record and the tokens are kept")
  .option("--rate-limit", "apply the rate limits of a hosted copy")
  .option("--json", "print one line of JSON with url, token and link, in place of the banner")
  .action(async ({ json, ...options }: Options) => {
    const token = process.env.MISFIRE_TOKEN?.trim() || undefined;
    if (token && (token.length < MIN_TOKEN || !isToken(token))) {
      throw new UserError(
        `MISFIRE_TOKEN must have at least ${MIN_TOKEN} characters, all visible ASCII. Change it, or unset it to have one made.`,
      );
    }
    const home = resolve(defaultDataFolder());
    const settings = { ALLOWED_ORIGINS: process.env.ALLOWED_ORIGINS ?? "" };
    const { startLocalServer } = await import("../local/server.ts");
    const server = await startLocalServer({
      ...options,
      data: options.data ?? home,
      settings,
      ...(token && { token }),
    });
    const withdraw = leaveWord(home, server);

    // The handlers in place would exit at once. Under npm, one Ctrl-C arrives more than once.
    const stopped = new Promise((resolve) => {
      for (const signal of STOP_SIGNALS) process.removeAllListeners(signal).on(signal, resolve);
    });

    const api = new Api(server);
    const me = await api.me();
    const summary = { url: server.url, token: server.token, link: me.link, mcpUrl: me.url };
    const banner = `
Misfire is running. Stop it with Ctrl-C.

  Console   ${options.publicUrl ?? server.url}/#token=${encodeURIComponent(server.token)}
  MCP URL   ${me.url}
  Token     ${server.token}

The token is the owner's: it opens /mcp and /api. A client that takes no header can use
${me.link}
`;
    printUnmasked(json ? JSON.stringify(summary) : banner);
    if (options.upstream !== undefined)
      void Promise.race([describeUpstream(api), stopped.then(() => "")]).then(
        (text) => text && note(text),
      );

    await stopped;
    withdraw?.();
    await server.stop();
  });

/** Other commands look in the default folder, so a server with another one leaves word there. */
function leaveWord(home: string, { url, token, data }: Address & { data: string }) {
  try {
    return runningServer(home) ? undefined : announce(home, { url, token, data });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    note(`${home} cannot be written, so give other commands --data ${data} to find this server.`);
    return undefined;
  }
}

/** One that fails now may work later, so that does not stop the server. */
const describeUpstream = (api: Api): Promise<string> =>
  upstreamOf(api).then(
    (upstream) =>
      `Calls are real: they go to ${upstream?.name}, which lists ${some(upstream?.tools.length ?? 0, "tool")}.`,
    describeError,
  );

function parseOrigin(text: string): string {
  const url = httpUrl(text);
  if (url && /^\/(mcp\/?)?$/.test(url.pathname)) return url.origin;
  throw new InvalidArgumentError("Give a URL with no path, such as https://misfire.example.com.");
}
