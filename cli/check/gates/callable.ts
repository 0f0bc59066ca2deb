/** Which tools a gate may call, and for how long. */

import { asObject, type JsonObject } from "../../../core/json.ts";
import { nearMiss } from "../../../core/suggest.ts";
import { UserError } from "../../errors.ts";
import { listSome } from "../../report/words.ts";
import { sampleArguments } from "../../sample.ts";
import type { NamedTool } from "../fields.ts";

/** Beside those that the file names. */
const MAX_TOOLS = 50;
const MAX_NAMES = 10;

export interface Callable {
  tool: JsonObject;
  name: string;
  /** The file's, or else made up from the schema. */
  arguments: JsonObject;
}

export const isListingOnly = (named: NamedTool[] | undefined) => named?.length === 0;

export const nameSome = (names: Iterable<unknown>) =>
  listSome([...new Set(names)].map(String), MAX_NAMES);

/** A read-only tool can still do harm, as when each call of an outside API is billed. */
function riskOf({ annotations }: JsonObject): string | undefined {
  const hints = asObject(annotations);
  if (hints.readOnlyHint !== true) return "they lack readOnlyHint: true";
  const risks = ["destructiveHint", "openWorldHint"].filter((hint) => hints[hint]);
  return risks.length > 0
    ? `they have ${risks.map((it) => `${it}: true`).join(" and ")}`
    : undefined;
}

/** The tools that the file names, and then the others that are safe. The notes name the rest. */
export function callable(
  listed: JsonObject[],
  named?: NamedTool[],
): { calls: Callable[]; notes: string[] } {
  if (isListingOnly(named)) return { calls: [], notes: [] };
  const callOf = (tool: JsonObject, given?: JsonObject | null) => ({
    tool,
    name: `${tool.name}`,
    arguments: given ?? sampleArguments(tool.inputSchema),
  });
  const asked = (named ?? []).map(({ name, arguments: given }) =>
    callOf(find(name, listed), given),
  );
  const others = listed.filter(({ name }) => !asked.some((call) => call.name === name));
  // A call goes by name, so one risky tool rules out any other of the same name.
  const risky = others.filter(riskOf);
  const riskyNames = new Set(risky.map(({ name }) => name));
  const safe = others.filter(({ name }) => !riskyNames.has(name));
  const beyond = safe.splice(MAX_TOOLS);
  const note = (tools: JsonObject[], why: string) =>
    tools.length > 0
      ? [
          `Not called, since ${why}. To call one, list it under tools in a check file (docs/checks.md): ${nameSome(tools.map(({ name }) => name))}.`,
        ]
      : [];
  return {
    calls: [...asked, ...safe.map((tool) => callOf(tool))],
    notes: [
      ...[...Map.groupBy(risky, riskOf)].flatMap(([risk = "", tools]) => note(tools, risk)),
      ...note(beyond, `a gate chooses at most ${MAX_TOOLS} tools`),
    ],
  };
}

function find(name: string, listed: JsonObject[]): JsonObject {
  const tool = listed.find((it) => it.name === name);
  if (tool) return tool;
  const meant = nearMiss(
    name,
    listed.map((it) => `${it.name}`),
  );
  const remedy = meant ? `Did you mean "${meant}"?` : "Remove it from tools.";
  throw new UserError(`The server lists no tool "${name}". ${remedy}`);
}

/** Gives the items in turn. After `budget` seconds it stops, and tells how many are left. */
export function* within<T>(budget: number, items: T[], notes: Set<string>): Generator<T> {
  const deadline = performance.now() + budget * 1000;
  for (const [index, item] of items.entries()) {
    if (index > 0 && performance.now() > deadline) {
      notes.add(
        `${items.length - index} of ${items.length} requests were not made, since the gate's budget of ${budget} s had run out.`,
      );
      return;
    }
    yield item;
  }
}
