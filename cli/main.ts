import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { call } from "./commands/call.ts";
import { check } from "./commands/check.ts";
import { doctor } from "./commands/doctor.ts";
import { scenarios } from "./commands/scenarios.ts";
import { serve } from "./commands/serve.ts";
import { sweep } from "./commands/sweep.ts";
import { tail } from "./commands/tail.ts";
import { use } from "./commands/use.ts";
import { errorCode, UserError } from "./errors.ts";
import { exitOnSignals } from "./process/exit.ts";
import { note } from "./terminal.ts";

const program = new Command("misfire")
  .description("An MCP server that fails on command")
  .version(version)
  .enablePositionalOptions()
  .exitOverride();

for (const command of [serve, call, scenarios, use, tail, sweep, check, doctor]) {
  program.addCommand(command.exitOverride());
}

exitOnSignals();
// As in "misfire tail | head": the reader has had enough.
process.stdout.on("error", (error) => process.exit(errorCode(error) === "EPIPE" ? undefined : 2));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UserError) note(error.message);
  else if (!(error instanceof CommanderError)) console.error(error);
  // 1 is kept for "it ran, and the answer was no". Exiting ends any client that is still running.
  const code = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}
