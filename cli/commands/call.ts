import { Option } from "commander";
import { REVISIONS } from "../../core/revisions.ts";
import { collect, seconds } from "../options.ts";
import type { Options } from "../reference/command.ts";
import { serverCommand } from "../target.ts";
import { withUpstreamFlags } from "../upstream/flags.ts";

export const call = withUpstreamFlags(serverCommand("call"))
  .description("make one call with the reference client; exits 0 on success, else 1")
  .option("--scenario <id>", "arm an isolated run of this scenario or case first")
  .option("--param <name=value>", "a parameter of the scenario", collect)
  .option("--script <file>", "arm an isolated run of your own script first")
  .addOption(
    new Option(
      "--protocol <revision>",
      "the revision to speak (default: the newest that the run serves)",
    ).choices(REVISIONS),
  )
  .addOption(
    new Option("--tool <name>", "the tool to call (default: the first)").conflicts([
      "resource",
      "prompt",
    ]),
  )
  .addOption(new Option("--resource <uri>", "read a resource instead").conflicts("prompt"))
  .option("--prompt <name>", "get a prompt instead")
  .option("--arg <name=value>", "an argument of the tool or prompt", collect)
  .option("--timeout <seconds>", "how long to wait for each answer", seconds, 30)
  .option("--json", "print one line of JSON")
  .action(async (options: Options) =>
    (await import("../reference/command.ts")).callCommand(options),
  );
