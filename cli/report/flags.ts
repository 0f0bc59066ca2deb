import { type Command, Option } from "commander";
import { SEVERITIES } from "../../core/codes.ts";

/** What a command that has findings can be asked to write, and to fail on. */
export const withResultFlags = (command: Command): Command =>
  command
    .optionsGroup("Results:")
    .addOption(
      new Option("--fail-on <severity>", "exit 1 on a finding this severe or worse").choices(
        SEVERITIES,
      ),
    )
    .option(
      "--baseline <file>",
      "compare with the accepted results in this file, and exit 1 on a new finding",
    )
    .option("--update-baseline", "write today's results to the --baseline file")
    .option("--json <file>", "write the results as JSON")
    .option("--html <file>", "write a self-contained report")
    .option("--markdown <file>", "write a report for a job summary or a bug report");
