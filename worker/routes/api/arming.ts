import type * as z from "zod";
import type { SavedConfig } from "../../account/saved-config.ts";
import { armScenario, isBuiltIn, scenarios } from "../../scenarios/index.ts";
import { checkScript } from "../../script/check.ts";
import type { Arming, Script } from "../../script/schema.ts";
import { DEFAULT_TOOL, type Tool } from "../../script/setup.ts";
import { invalid, unknownName } from "../../validate.ts";
import type { armingSchema } from "./schemas.ts";

export const CUSTOM = "custom.";

type Input = z.output<typeof armingSchema>;

/** Turns what a user asked for into the script that a run will hold. */
export async function resolveArming(input: Input, saved: SavedConfig): Promise<Arming> {
  const arming = await choose(input, saved);
  let script = input.tools ? withTools(arming.script, input.tools) : arming.script;
  if (input.markers) script = { ...script, server: { ...script.server, markers: true } };
  checkScript(script);
  return { ...arming, script };
}

/** An extra tool that shares the default tool's name is to share that of its stand-in. */
function withTools({ server, ...rest }: Script, tools: Tool[]): Script {
  const extraTools = server?.extraTools?.map((tool) =>
    tool.name === DEFAULT_TOOL ? { ...tool, name: tools[0]?.name ?? tool.name } : tool,
  );
  return { server: { ...server, tools, ...(extraTools && { extraTools }) }, ...rest };
}

async function choose(
  { scenario, params = {}, script }: Input,
  saved: SavedConfig,
): Promise<Arming> {
  const wrong = (path: string, message: string) => invalid([{ path, message }]);
  if (script !== undefined && scenario !== undefined) {
    throw wrong("script", 'Give either "scenario" or "script", not both.');
  }
  if (scenario !== undefined && isBuiltIn(scenario)) return armScenario(scenario, params);
  if (script === undefined && scenario === undefined) {
    throw wrong("scenario", 'Missing. Give a "scenario" from GET /api/scenarios, or a "script".');
  }

  const own = scenario?.startsWith(CUSTOM)
    ? await saved.script(scenario.slice(CUSTOM.length, 200))
    : script;
  if (own === undefined) {
    const known = [...scenarios.keys(), ...saved.scripts().map(({ name }) => CUSTOM + name)];
    throw wrong("scenario", unknownName("scenario", scenario ?? "", known));
  }
  if (Object.keys(params).length > 0)
    throw wrong("params", "A script takes no parameters. Remove them.");
  checkScript(own);
  return { scenario: scenario ?? "custom", params, script: own };
}
