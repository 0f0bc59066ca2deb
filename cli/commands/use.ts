import { type ArmingFlags, armingFromFlags, asksToArm } from "../arming.ts";
import { UserError } from "../errors.ts";
import { collect } from "../options.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { print, printUnmasked } from "../terminal.ts";

type Options = TargetOptions & ArmingFlags;

export const use = serverCommand("use")
  .description("make a scenario the current one, from the very next request")
  .argument("[id]", 'a scenario, a case such as "framing.sse:crlf", or "custom.<name>"')
  .option("--param <name=value>", "a parameter of the scenario", collect)
  .option("--script <file>", "a script of your own, in place of a scenario")
  .option("--tools <file>", "your own tools, in place of the default tool")
  .action(async (scenario: string | undefined, options: Options) => {
    const flags = { ...options, scenario };
    if (!asksToArm(flags)) {
      throw new UserError("Give an id from misfire scenarios, or a file with --script.");
    }
    await withServer(options, "local", async ({ api, started }) => {
      const run = await api.use(await armingFromFlags(api, flags));
      print(`Scenario  ${run.scenario}\nParams    ${JSON.stringify(run.params)}`);
      printUnmasked(
        started
          ? "No server is running, so it is saved for the next misfire serve."
          : `Run       ${run.id}\nMCP URL   ${run.url}`,
      );
    });
  });
