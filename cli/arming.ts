import { posix } from "node:path";
import type { ArmingInput } from "../worker/types.ts";
import type { Api } from "./api.ts";
import { UserError } from "./errors.ts";
import { isOfTools, noteWarnings } from "./files/warnings.ts";
import { splitPairs, typeValues } from "./params.ts";

export interface ArmingFlags {
  scenario?: string | undefined;
  param?: string[];
  script?: string;
  tools?: string;
}

/** A case's id, such as "framing.sse:crlf", is its scenario's id and its kind. */
const scenarioOf = (id: string) => id.replace(/:.*/, "");

/** Whether the flags ask for anything to be armed. Throws if they are at odds. */
export function asksToArm({ scenario, param, script }: ArmingFlags): boolean {
  if (scenario !== undefined && script !== undefined) {
    throw new UserError("Give a scenario or --script, not both.");
  }
  if (scenario === undefined && param)
    throw new UserError("--param needs a scenario. Name one, or leave it out.");
  return (scenario ?? script) !== undefined;
}

/** A script's file, or a scenario or case with its `--param` flags. Its warnings are printed. */
export async function armingFromFlags(api: Api, flags: ArmingFlags): Promise<ArmingInput> {
  // The readers of files take longer to load than Node to start.
  const files = () => import("./files/arming.ts");
  const tools =
    flags.tools === undefined ? undefined : await (await files()).readTools(api, flags.tools);
  if (flags.script !== undefined) {
    return { script: await (await files()).readScript(api, flags.script, tools), tools };
  }
  const { scenario = "" } = flags;
  const id = scenarioOf(scenario);
  const known = (await api.scenarios(id)).find((each) => each.id === id);
  const params = typeValues(splitPairs(flags.param ?? [], "--param"), known?.paramsSchema);
  const { warnings } = await api.validate({ scenario, params, tools });
  noteWarnings(warnings.filter((warning) => !(tools && isOfTools(warning))));
  return { scenario, params, tools };
}

/** Patterns such as "stream.*", which match a case by its own id or its scenario's. */
export function matchesCase(id: string, pattern: string): boolean {
  return [id, scenarioOf(id)].some((name) => posix.matchesGlob(name, pattern));
}
