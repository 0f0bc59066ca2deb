import { Command } from "commander";
import { AGENT_NAMES } from "../agents/built-in.ts";
import { collect, seconds } from "../options.ts";
import type { Options } from "../preview/options.ts";
import { withResultFlags } from "../report/flags.ts";

export const preview = withResultFlags(
  new Command("preview")
    .description("show what each real agent tells the model about your server")
    .requiredOption("--server <target>", "your server, as a URL or a command line")
    .option(
      "--agent <name>",
      `${AGENT_NAMES.join(", ")}, or a recipe's file (default: all of those that are on PATH)`,
      collect,
    )
    .option("--tool <name>", "have each agent call this tool once. Without it, nothing is called")
    .option("--arg <name=value>", "an argument of that call", collect)
    .option("--timeout <seconds>", "when to stop an agent. A call gets half of it", seconds, 120),
)
  .optionsGroup("Options:")
  .action(async (options: Options) =>
    (await import("../preview/command.ts")).previewCommand(options),
  );
