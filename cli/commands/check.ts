import { Option } from "commander";
import { TRANSPORTS } from "../../core/codes.ts";
import type { Options } from "../check/command.ts";
import { serverCommand } from "../target.ts";

export const check = serverCommand("check")
  .description("hold a client or a server to expectations")
  .option("--config <file>", "the checks, in YAML or JSON")
  .addOption(
    new Option(
      "--server <target>",
      "a URL or a command line, to hold to the gates that need no file",
    ).conflicts(["config", "current", "transport", "url", "token", "data"]),
  )
  .option("--current", "one attempt at a time, on the account's one URL")
  .addOption(
    new Option("--transport <name>", "of the clients that name none")
      .choices(TRANSPORTS)
      .default("http"),
  )
  .option("--json <file>", "write the results as JSON")
  .option("--junit <file>", "write the results as JUnit XML")
  .addHelpText("after", "\nExits 0 if all are met, 1 if some are unmet, 2 if one could not run.")
  .action(async (options: Options) => (await import("../check/command.ts")).checkCommand(options));
