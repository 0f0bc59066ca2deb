import type * as z from "zod";
import { confine } from "../../../catalog/eras.ts";
import { armScenario, isBuiltIn, scenarios } from "../../../catalog/index.ts";
import type { Era } from "../../../core/revisions.ts";
import { invalid, unknownName } from "../../../core/validate.ts";
import type { AccountData } from "../../account/account-data.ts";
import type { SavedConfig } from "../../account/saved-config.ts";
import { checkedScript, checkToolBytes } from "../../script/check.ts";
import type { Arming, Script } from "../../script/schema.ts";
import { NO_UPSTREAM } from "../../upstream/script.ts";
import { scenarioWithTools, withTools } from "./own-tools.ts";
import type { armingSchema } from "./schemas.ts";

export const CUSTOM = "custom.";

type Input = z.output<typeof armingSchema>;

/** Turns what a user asked for into the script that a run will hold. */
export async function resolveArming(
  input: Input,
  { saved, upstream }: AccountData,
): Promise<Arming> {
  const arming = await choose(input, saved);
  let { script } = arming;
  if (script.server?.upstream && !upstream)
    throw invalid([{ path: "script.server.upstream", message: NO_UPSTREAM }]);
  if (input.tools) {
    checkToolBytes(input.tools, "tools");
    script = (isBuiltIn(arming.scenario) ? scenarioWithTools : withTools)(script, input.tools);
  }
  if (input.era) script = inEra(script, input.era);
  if (input.markers) script = { ...script, server: { ...script.server, markers: true } };
  return { ...arming, script: checkedScript(script) };
}

function inEra(script: Script, era: Era): Script {
  const confined = confine(script, era);
  if (confined.server?.revisions?.length) return confined;
  throw invalid([
    { path: "era", message: `This server has no ${era} revision. Leave the era out.` },
  ]);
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
  return { scenario: scenario ?? "custom", params, script: checkedScript(own) };
}
