import type { Options } from "../doctor/command.ts";
import { wholeNumber } from "../options.ts";
import { serverCommand } from "../target.ts";

export const doctor = serverCommand("doctor")
  .description("see which wire faults arrive intact through a deployment's edge or proxy")
  .option("--silence <seconds>", "the longest wait to try", wholeNumber(1, 590), 5)
  .addHelpText("after", "\nExits 0 if all arrive intact, else 1.")
  .action(async (options: Options) =>
    (await import("../doctor/command.ts")).doctorCommand(options),
  );
