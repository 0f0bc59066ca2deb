import type { Facet } from "../../../core/facets.ts";
import { DEFAULT_TOOL } from "../../../core/plan.ts";
import { PROMPTS, RESOURCES } from "../../server/fixtures.ts";
import type { Reading } from "./reading.ts";

/** The names that a facet lists as a run begins, or that a `change` gives it later. */
export function namesOf(facet: Facet, { setup, rules }: Reading): string[] {
  if (facet === "resources") return [...RESOURCES, ...setup.extraResources].map(({ uri }) => uri);
  if (facet === "prompts") return [...PROMPTS, ...setup.extraPrompts].map(({ name }) => name);
  const tools = [...(setup.tools ?? [{ name: DEFAULT_TOOL }]), ...setup.extraTools];
  const added = rules
    .flatMap(({ effects }) => effects)
    .flatMap(({ effect }) => {
      if (effect.effect !== "change") return [];
      return (effect.what === "add_tool" ? effect.name : effect.newName) ?? [];
    });
  return [...tools.map(({ name }) => name), ...added];
}

const FILLERS = {
  tools: /^tool_(\d+)$/,
  prompts: /^prompt_(\d+)$/,
  resources: /^test:\/\/resources\/(\d+)$/,
};

/** Whether a client could find `name` in a list, as the server gives it or as a rule alters it. */
export function mayBeListed(name: string, facet: Facet, reading: Reading): boolean {
  const { paging, upstream } = reading.setup;
  if (upstream) return true;
  if (paging?.facet === facet && Number(FILLERS[facet].exec(name)?.[1]) <= paging.totalItems) {
    return true;
  }
  const writtenIntoList = reading.rules.some(
    ({ when, effects }) =>
      when.name === undefined &&
      when.method !== "tools/call" &&
      effects.some(({ effect }) =>
        JSON.stringify(effect).replaceAll("\\", "").includes(`"${name}"`),
      ),
  );
  return writtenIntoList || namesOf(facet, reading).includes(name);
}
