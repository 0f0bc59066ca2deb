import { posix } from "node:path";
import type { ArmingInput } from "../worker/types.ts";
import type { Api } from "./api.ts";
import { parsePairs } from "./params.ts";

/** A case's id, such as "framing.sse:crlf", is a scenario and its `kind`. */
export function splitCase(id: string): { scenario: string; params: { kind?: string } } {
  const [, scenario = id, kind] = /^([^:]+):(.+)$/.exec(id) ?? [];
  return { scenario, params: kind === undefined ? {} : { kind } };
}

/** What a scenario or case and its `--param` flags ask for. */
export async function armingFromFlags(api: Api, id: string, pairs: string[]): Promise<ArmingInput> {
  const { scenario, params } = splitCase(id);
  const known = (await api.scenarios()).find((info) => info.id === scenario);
  return { scenario, params: { ...params, ...parsePairs(pairs, "--param", known?.paramsSchema) } };
}

/** Patterns such as "stream.*", which match a case by its own id or its scenario's. */
export function matchesCase(id: string, pattern: string): boolean {
  return [id, splitCase(id).scenario].some((name) => posix.matchesGlob(name, pattern));
}
