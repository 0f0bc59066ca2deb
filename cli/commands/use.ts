import { armingFromFlags } from "../arming.ts";
import { readTools } from "../files/arming.ts";
import { collect } from "../options.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { print } from "../terminal.ts";

interface Options extends TargetOptions {
  param?: string[];
  tools?: string;
}

export const use = serverCommand("use")
  .description("make a scenario the current one, from the very next request")
  .argument("<id>", 'a scenario, a case such as "framing.sse:crlf", or "custom.<name>"')
  .option("--param <name=value>", "a parameter of the scenario", collect)
  .option("--tools <file>", "your own tools, in place of the default tool")
  .action((id: string, options: Options) =>
    withServer(options, "local", async ({ api, started }) => {
      const run = await api.use({
        ...(await armingFromFlags(api, id, options.param ?? [])),
        tools: options.tools === undefined ? undefined : await readTools(api, options.tools),
      });
      print(`Scenario  ${run.scenario}\nParams    ${JSON.stringify(run.params)}`);
      print(
        started
          ? "No server is running, so it is saved for the next misfire serve."
          : `Run       ${run.id}\nMCP URL   ${run.url}`,
      );
    }),
  );
