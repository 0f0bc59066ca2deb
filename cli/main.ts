import { inspect } from "node:util";
import { Command, CommanderError } from "commander";
import { errorCode, UserError } from "./errors.ts";
import { exitOnSignals } from "./process/exit.ts";
import { secretsIn } from "./secrets/collect.ts";
import { remember } from "./secrets/mask.ts";
import { note } from "./terminal.ts";
import { version } from "./version.ts";

const COMMANDS = {
  serve: async () => (await import("./commands/serve.ts")).serve,
  call: async () => (await import("./commands/call.ts")).call,
  stdio: async () => (await import("./commands/stdio.ts")).stdio,
  scenarios: async () => (await import("./commands/scenarios.ts")).scenarios,
  use: async () => (await import("./commands/use.ts")).use,
  tail: async () => (await import("./commands/tail.ts")).tail,
  sweep: async () => (await import("./commands/sweep.ts")).sweep,
  check: async () => (await import("./commands/check.ts")).check,
  preview: async () => (await import("./commands/preview.ts")).preview,
  doctor: async () => (await import("./commands/doctor.ts")).doctor,
};

remember(secretsIn(process.argv.slice(2)), { stated: true });
remember(secretsIn(process.env));
// Commander and Node would print these errors by themselves, with any secret that they quote.
const output = { outputError: (text: string) => note(text.trimEnd()) };
process.on("uncaughtException", (error) => {
  note(inspect(error));
  process.exit(2);
});

const program = new Command("misfire")
  .description("An MCP server that fails on command")
  .version(version)
  .enablePositionalOptions()
  .configureOutput(output)
  .exitOverride();

// A command loads only what it needs. Help, and the hint after a misspelt name, need them all.
const all = Object.entries(COMMANDS);
const named = all.filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : all) {
  program.addCommand((await load()).configureOutput(output).exitOverride());
}

exitOnSignals();
// On an old Node, the process that was launched is only our parent. We go when it is killed.
if (process.env.MISFIRE_PARENT && process.channel) {
  process.once("disconnect", () => process.exit());
  process.channel.unref();
}
// As in "misfire tail | head": the reader has had enough.
process.stdout.on("error", (error) => process.exit(errorCode(error) === "EPIPE" ? undefined : 2));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UserError) note(error.message);
  else if (!(error instanceof CommanderError)) note(inspect(error));
  // 1 is kept for "it ran, and the answer was no". Exiting ends any client that is still running.
  const code = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}
