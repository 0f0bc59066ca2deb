import { Option } from "commander";
import { SEVERITIES, TRANSPORTS } from "../../core/codes.ts";
import type { Options } from "../check/command.ts";
import { seconds } from "../options.ts";
import { serverCommand } from "../target.ts";

export const check = serverCommand("check")
  .description("check a server, or run a file of checks on a server or a client")
  .option("--config <file>", "the checks, in YAML or JSON")
  .addOption(
    new Option("--server <target>", "the server to check, as a URL or a command line").conflicts([
      "config",
      "current",
      "transport",
      "url",
      "token",
      "data",
    ]),
  )
  .addOption(
    new Option(
      "--timeout <seconds>",
      "with --server, how long to wait for each answer (default: 30)",
    )
      .argParser(seconds)
      .conflicts("config"),
  )
  .addOption(
    new Option(
      "--fail-on <severity>",
      "also fail a gate on any finding this severe or worse",
    ).choices(SEVERITIES),
  )
  .option("--current", "use the fixed MCP URL of misfire serve, one attempt at a time")
  .addOption(
    new Option("--transport <name>", "the transport of each client that does not set one")
      .choices(TRANSPORTS)
      .default("http"),
  )
  .option("--json <file>", "write the results as JSON")
  .option("--junit <file>", "write the results as JUnit XML")
  .option("--history <file>", "add the results to this file, as one line of JSON")
  .addHelpText("after", "\nExits 0 if all are met, 1 if some are unmet, 2 if one could not run.")
  .action(async (options: Options) => (await import("../check/command.ts")).checkCommand(options));
