import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { call } from "./commands/call.ts";
import { serve } from "./commands/serve.ts";
import { UserError } from "./errors.ts";
import { inert } from "./terminal.ts";

const program = new Command("misfire")
  .description("An MCP server that fails on command")
  .version(version)
  .exitOverride();

for (const command of [serve, call]) program.addCommand(command.exitOverride());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UserError) console.error(inert(error.message));
  else if (!(error instanceof CommanderError)) console.error(error);
  // 1 is kept for "it ran, and the answer was no".
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
