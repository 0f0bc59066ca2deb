import { Option } from "commander";
import { TRANSPORTS } from "../../core/codes.ts";
import { AGENT_NAMES } from "../agents/built-in.ts";
import { UserError } from "../errors.ts";
import { GATEWAY_NAMES } from "../gateways/built-in.ts";
import {
  BUNDLED_CLIENTS,
  collect,
  DEFAULT_TIMEOUT_S,
  MAX_CONCURRENCY,
  MAX_REPEAT,
  MAX_REQUEST_TIMEOUT_S,
  seconds,
  wholeNumber,
} from "../options.ts";
import { readCommand } from "../process/words.ts";
import { withResultFlags } from "../report/flags.ts";
import type { Flags } from "../sweep/command.ts";
import { serverCommand } from "../target.ts";
import { withUpstreamFlags } from "../upstream/flags.ts";

const withClientFlags = withUpstreamFlags(serverCommand("sweep"))
  .description("run your client once for each case, and say what is wrong with it")
  .usage(
    "[options] (--command <text> | --agent <name> | --gateway <name> | --client <name> | -- <command...>)",
  )
  .argument(
    "[command...]",
    "your client. Misfire replaces {url} in it with the server's URL, and sets MCP_URL",
  )
  .optionsGroup("In place of a command after --:")
  .option("--command <text>", 'the same command as one text, such as "node client.js {url}"')
  .addOption(
    new Option(
      "--client <name>",
      "a bundled client: the official TypeScript SDK as it is, or with our fixes",
    )
      .choices(BUNDLED_CLIENTS)
      .conflicts("model"),
  )
  .option("--agent <name>", `${AGENT_NAMES.join(", ")}, or a recipe's file`)
  .option("--agent-bin <file>", "the agent's program, if it is not on PATH")
  .addOption(
    new Option(
      "--gateway <name>",
      `${GATEWAY_NAMES.join(", ")}, a recipe's file, or with --current a running gateway's URL`,
    ).conflicts("model"),
  )
  .option("--gateway-bin <file>", "the gateway's program, if it is not on PATH")
  .optionsGroup("Cases:")
  .option("--only <glob>", 'run only these cases, such as "stream.*"', collect)
  .option("--skip <glob>", "leave these cases out", collect)
  .option("--script <file>", "a case of your own, beside the catalog", collect)
  .option("--tools <file>", "your own tools, in place of the default tool")
  .option("--tool <name>", "the tool to call, of --tools or of --upstream")
  .option("--arg <name=value>", "an argument of that call", collect)
  .optionsGroup("Running:")
  .option("--model", "start a stand-in model, at MODEL_URL. {model} in the command implies this")
  .addOption(
    new Option(
      "--transport <name>",
      "with stdio, {command} and MCP_COMMAND are the server to start (default: http)",
    ).choices(TRANSPORTS),
  )
  .option(
    "--timeout <seconds>",
    `when to kill the client (default: ${DEFAULT_TIMEOUT_S}, and for a driver its plan's time too)`,
    seconds,
  )
  .option(
    "--request-timeout <seconds>",
    "the client's own timeout for a request, so that stalls last longer than it (default: the driver's own, or 3)",
    wholeNumber(1, MAX_REQUEST_TIMEOUT_S),
  )
  .option(
    "--concurrency <n>",
    "how many clients run at once (default: depends on the number of cores)",
    wholeNumber(1, MAX_CONCURRENCY),
  )
  .option("--repeat <n>", "attempts for each case", wholeNumber(1, MAX_REPEAT), 1)
  .addOption(
    new Option("--current", "use the fixed MCP URL of misfire serve, one case at a time").conflicts(
      "concurrency",
    ),
  )
  .option("--before-each <command>", "a shell command that resets a gateway before each attempt");

export const sweep = withResultFlags(withClientFlags)
  .option("--table", "print a row for every case too")
  .option("--junit <file>", "write the results as JUnit XML")
  .optionsGroup("Options:")
  .action(async (words: string[], { command: text, ...options }: Flags & { command?: string }) =>
    (await import("../sweep/command.ts")).sweepCommand(commandOf(words, text), options),
  );

/** PowerShell drops a bare `--`, so there the command is given as one text. */
function commandOf(words: string[], text: string | undefined): string[] {
  if (text === undefined) return words;
  const example = '--command "node client.js"';
  if (words.length === 0) return readCommand(text, "client", `Give it as in ${example}.`);
  throw new UserError(`Put the whole command in one pair of quotes, as in ${example}.`);
}
