/** Which of the run's tools a client offers, among those of any other server. */

import { groupBy } from "../core/group.ts";
import { toolMarker } from "../core/marker.ts";
import { DEFAULT_TOOL } from "../core/plan.ts";
import type { Run, Script } from "./run.ts";
import type { OfferedTool, Step, Transcript } from "./transcript.ts";

/** The tools that a run has from its start, but for its extra ones. */
export function soundTools({ server = {} }: Script): string[] {
  const usual = server.upstream ? [] : [{ name: DEFAULT_TOOL }];
  return (server.tools ?? usual).map(({ name }) => name);
}

/** Those with which a list in pages is filled up. */
export function fillerTools(script: Script): string[] {
  const { paging, extraTools = [] } = script.server ?? {};
  const taken = soundTools(script).length + extraTools.length;
  const length = paging?.facet === "tools" ? Math.max(0, paging.totalItems - taken) : 0;
  return Array.from({ length }, (_, index) => `tool_${taken + index + 1}`);
}

/** The names that a run's rules give to new or renamed tools. */
export const addedTools = ({ rules = [] }: Script): string[] =>
  rules
    .flatMap((rule) => rule.do)
    .filter(({ effect, what }) => effect === "change" && /^(add|rename)_tool$/.test(`${what}`))
    .map(({ name, newName }) => String(newName ?? name));

/** Clients change the case and the separators of a name, and put text around it. */
const squashed = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Gives a function that finds the client's entries for one of the run's tools. They are known by
 * the marker in their description. Where the client shows no descriptions, they are known by their
 * name, inside the same prefix and suffix as the run's other tools have. Undefined if the list has
 * tools, and none can be told for the run's.
 */
export function offersIn(
  tools: OfferedTool[],
  run: Run,
): ((name: string) => OfferedTool[]) | undefined {
  const marked = (name: string) => {
    const marker = toolMarker(run.id, name);
    return tools.filter(({ text }) => text.includes(marker));
  };
  const known = [...soundTools(run.script), ...fillerTools(run.script)];
  const byName = groupBy(tools, ({ name }) => squashed(name));
  const named = (name: string, [before, after]: string[]) =>
    byName.get(`${before}${squashed(name)}${after}`) ?? [];

  // The longest name is the least likely to be part of another server's.
  const anchors = known.toSorted((a, b) => b.length - a.length).map(squashed);
  const anchor = anchors.find((part) => [...byName.keys()].some((name) => name.includes(part)));
  const [affixes] = [...byName.keys()]
    .map((name) => (anchor ? name.split(anchor) : []))
    .filter((parts) => parts.length === 2)
    .map((parts) => ({ parts, hits: known.filter((name) => named(name, parts).length > 0).length }))
    .sort((a, b) => b.hits - a.hits);

  const isMarked = known.some((name) => marked(name).length > 0);
  if (!isMarked && !affixes && tools.length > 0) return undefined;
  return (name) => {
    const found = marked(name);
    return found.length > 0 || !affixes ? found : named(name, affixes.parts);
  };
}

/**
 * The names under which a list may offer a tool of this name, the likeliest first. A gateway or a
 * client of several servers may put text around a name, and then the description tells two apart.
 */
export function namesFor(
  tools: OfferedTool[],
  { name, description }: { name: string; description?: string },
): string[] {
  const alike = tools
    .filter((tool) => squashed(tool.name).includes(squashed(name)))
    .sort((a, b) => a.name.length - b.name.length);
  const described = alike.filter(({ text }) => description && text.includes(description));
  return (described.length > 0 ? described : alike).map((tool) => tool.name);
}

export const UNRECOGNISED =
  "None of the tools in the client's list could be recognised as this server's. Have the list keep their names or their descriptions.";

/** Whether what was passed on has a field of the tool's own outputSchema, which takes no marker. */
export function showsStructure(text: string, { script }: Run, tool: string | null): boolean {
  const { tools = [], extraTools = [] } = script.server ?? {};
  const { outputSchema } = [...tools, ...extraTools].find(({ name }) => name === tool) ?? {};
  if (!outputSchema) return false;
  const fields = Object.keys(Object(outputSchema.properties));
  // An empty list of content blocks is not the tool's data, even if that has a field of this name.
  const unquoted = text.replaceAll("\\", "").replace(/["']content["']:\s*\[\]/g, "");
  if (fields.length === 0) return /["'](?!content\b)[^"']+["']\s*:/.test(unquoted);
  return fields.some((field) => [`"${field}":`, `'${field}':`].some((it) => unquoted.includes(it)));
}

/** Those of `names` that a list lacks, and that the client does offer on a healthy server. */
export function missingFrom(
  { tools = [] }: Step,
  names: string[],
  { run, withheld = [] }: Transcript,
): string[] | undefined {
  const offers = offersIn(tools, run);
  return offers && names.filter((name) => !withheld.includes(name) && offers(name).length === 0);
}
