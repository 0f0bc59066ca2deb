import type { Address } from "../api.ts";
import type { ArmingFlags } from "../arming.ts";
import { UserError } from "../errors.ts";
import { defaultDataFolder, runningServer } from "../local/data-folder.ts";
import { collect } from "../options.ts";
import { type Link, openLink } from "../stdio/link.ts";
import { runServerProcess } from "../stdio/server-process.ts";
import {
  givenAddress,
  givenToken,
  givenUrl,
  needsOwnServer,
  serverCommand,
  type TargetOptions,
} from "../target.ts";
import { type UpstreamFlags, withUpstreamFlags } from "../upstream/flags.ts";

type Options = TargetOptions & ArmingFlags & UpstreamFlags;

export const stdio = withUpstreamFlags(serverCommand("stdio"))
  .description("be an MCP server on stdio, for an application's config")
  .option("--scenario <id>", "a new run of this scenario or case (default: the current run)")
  .option("--param <name=value>", "a parameter of the scenario", collect)
  .option("--script <file>", "a new run of your own script")
  .option("--tools <file>", "your own tools, in place of the default tool")
  // An application shows one line of stderr at best.
  .showSuggestionAfterError(false)
  .action(async (options: Options) => {
    const code = await serve(options).catch((error) => {
      throw error instanceof UserError
        ? new UserError(error.message.replace(/\n\s*/g, " "))
        : error;
    });
    process.exit(code);
  });

/** What joining a running server does not need is loaded late, since a client waits for the start. */
async function serve(options: Options): Promise<number> {
  const { scenario, param, script, tools, upstream, upstreamTimeout } = options;
  const isPrivate = needsOwnServer(options);
  const arms = (scenario ?? param ?? script ?? tools) !== undefined;
  const url = options.url === undefined ? undefined : givenUrl(options.url);
  if (url && /^\/mcp\/./.test(url.pathname)) {
    if (arms) throw new UserError("That --url has a run already. To arm one, give its origin.");
    return runServerProcess(await openLink({ url }));
  }

  const data = options.data ?? defaultDataFolder();
  const running = givenAddress(options) ?? (isPrivate ? undefined : runningServer(data));
  if (url && !givenToken(options))
    throw new UserError("Give --token or MISFIRE_TOKEN, or a run's own URL as --url.");
  if (running && !arms) return runServerProcess(await joinCurrent(running));

  const { folderOfApplication } = await import("../stdio/application.ts");
  const { joinOwnRun } = await import("../stdio/own-run.ts");
  const folder = folderOfApplication(data, options);
  if (running) return runServerProcess(await joinOwnRun(running, options, folder));

  const { startPrivateServer } = await import("../stdio/private-server.ts");
  const server = await startPrivateServer(folder, { upstream, upstreamTimeout });
  try {
    const kept = server.keepsRuns ? folder : undefined;
    return await runServerProcess(
      await (arms ? joinOwnRun(server, options, kept) : joinCurrent(server)),
    );
  } finally {
    await server.stop();
  }
}

const joinCurrent = ({ url, token }: Address): Promise<Link> =>
  openLink({ url: new URL("/mcp", url), token });
