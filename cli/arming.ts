import { posix } from "node:path";
import type { ArmingInput } from "../worker/types.ts";
import type { Api } from "./api.ts";
import { UserError } from "./errors.ts";
import { readScript } from "./files/arming.ts";
import { splitPairs, typeValues } from "./params.ts";

export interface ArmingFlags {
  scenario?: string | undefined;
  param?: string[];
  script?: string;
}

/** A case's id, such as "framing.sse:crlf", is a scenario and its `kind`. */
export function splitCase(id: string): { scenario: string; params: { kind?: string } } {
  const [, scenario = id, kind] = /^([^:]+):(.+)$/.exec(id) ?? [];
  return { scenario, params: kind === undefined ? {} : { kind } };
}

/** Whether the flags ask for anything to be armed. Throws if they are at odds. */
export function asksToArm({ scenario, param, script }: ArmingFlags): boolean {
  if (scenario !== undefined && script !== undefined) {
    throw new UserError("Give a scenario or --script, not both.");
  }
  if (scenario === undefined && param)
    throw new UserError("--param needs a scenario to belong to.");
  return (scenario ?? script) !== undefined;
}

/** A script's file, or a scenario or case with its `--param` flags. */
export async function armingFromFlags(api: Api, flags: ArmingFlags): Promise<ArmingInput> {
  if (flags.script !== undefined) return { script: await readScript(api, flags.script) };
  const { scenario, params } = splitCase(flags.scenario ?? "");
  const known = (await api.scenarios()).find((info) => info.id === scenario);
  const given = typeValues(splitPairs(flags.param ?? [], "--param"), known?.paramsSchema);
  return { scenario, params: { ...params, ...given } };
}

/** Patterns such as "stream.*", which match a case by its own id or its scenario's. */
export function matchesCase(id: string, pattern: string): boolean {
  return [id, splitCase(id).scenario].some((name) => posix.matchesGlob(name, pattern));
}
