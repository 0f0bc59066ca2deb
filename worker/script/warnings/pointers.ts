import { asObject, isObject } from "../../../core/json.ts";
import { nearMiss } from "../../../core/suggest.ts";
import { show } from "../../../core/validate.ts";
import { tokensOf } from "../pointer.ts";
import type { Tool } from "../setup.ts";
import { PARAMS_BY_METHOD } from "./methods.ts";

/** Why the params of `method` have nothing at `pointer`, if that is so. `tools` may be called. */
export function whyAbsent(pointer: string, method: string, tools: Tool[]): string | undefined {
  const members = PARAMS_BY_METHOD.get(method);
  const [first = "", second] = tokensOf(pointer);
  if (!members) return undefined;
  if (members.includes(first)) {
    return first === "arguments" && second !== undefined ? whyNoArgument(second, tools) : undefined;
  }
  const near = nearMiss(first, members);
  const meant =
    (first === "params" && pointer.slice("/params".length)) ||
    (near && pointer.replace(first, near)) ||
    (members.includes("arguments") && `/arguments${pointer}`);
  const remedy = meant
    ? `Did you mean ${show(meant)}?`
    : `They have ${members.join(", ") || "nothing"}.`;
  return `The params of ${show(method)} have no ${show(first)}. ${remedy}`;
}

/** A schema that is open to other arguments is only held against a slip for one of its own. */
function whyNoArgument(name: string, tools: Tool[]): string | undefined {
  const schemas = tools.map(({ inputSchema }) => asObject(inputSchema));
  if (schemas.length === 0 || !schemas.every(({ properties }) => isObject(properties))) return;
  const known = schemas.flatMap(({ properties }) => Object.keys(asObject(properties)));
  if (known.includes(name)) return undefined;
  const near = nearMiss(name, known);
  const closed = schemas.every((it) => it.additionalProperties === false && !it.patternProperties);
  const remedy = near ? `Did you mean ${show(`/arguments/${near}`)}?` : "Check its inputSchema.";
  return near || closed ? `The tool takes no argument ${show(name)}. ${remedy}` : undefined;
}
