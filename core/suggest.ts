import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";

/** What a person probably meant by a name that is not known. */

/** Other words for a field. One is suggested only where that field exists. */
const SYNONYMS = new Map(
  Object.entries({
    name: ["tool", "toolName", "prompt", "resource", "uri"],
    params: ["arguments", "args", "parameters"],
    times: ["count", "repeat"],
    count: ["times", "repeat"],
    chance: ["probability", "rate"],
    ms: ["delay", "delayMs", "duration", "durationMs", "seconds"],
    status: ["statusCode", "httpStatus", "code"],
    when: ["if", "match", "on"],
    do: ["effects", "then", "actions"],
    effect: ["type", "action"],
    script: ["rules", "server"],
  }),
);

/** The known name that `name` looks like a slip for, if there is one. */
export function nearMiss(name: string, known: readonly string[]): string | undefined {
  const folded = known.map((each) => each.toLowerCase());
  const given = name.slice(0, 80).toLowerCase();
  const nearest = closest(given, folded);
  if (nearest === undefined) return undefined;
  const swapped = [...given].sort().join("") === [...nearest].sort().join("");
  const slips = Math.max(swapped ? 2 : 1, Math.floor(nearest.length / 4));
  return distance(given, nearest) <= slips ? known[folded.indexOf(nearest)] : undefined;
}

/** The remedy for the field `key`, which `here`, an object somewhere in `root`, does not have. */
export function remedyForField(key: string, here: z.ZodObject, root: z.ZodType): string {
  const known = Object.keys(here.shape);
  if (known.length === 0) return "Remove it: none is taken here.";
  const below = homesOf(key, here).find(({ path }) => !path.includes("[]"));
  const meant =
    known.find((field) => SYNONYMS.get(field)?.includes(key)) ??
    below?.path ??
    nearMiss(key, known);
  if (meant) return `Did you mean "${meant}"?`;

  const homes = homesOf(key, root);
  const variants = new Set(homes.flatMap(({ variant }) => variant ?? []));
  const places = homes.filter(({ variant }) => !variant);
  const isVariant = Object.values(here.shape).some((field) => field instanceof z.ZodLiteral);
  if (variants.size > 0 && (isVariant || places.length === 0))
    return `It goes with ${[...variants].join(" or ")}.`;
  // For a field with several homes, such as "name", any one of them would be a guess.
  if (places[0] && places.length === 1) return `It goes at "${places[0].path}".`;
  return `The fields here are ${known.join(", ")}.`;
}

interface Home {
  path: string;
  /** The member of a union that has the field, such as `"effect": "reply"`. */
  variant?: string | undefined;
}

/** The places in `schema` that have a field `key`. */
function homesOf(key: string, schema: unknown, prefix = ""): Home[] {
  if (schema instanceof z.ZodArray) {
    return homesOf(key, schema.element, prefix.replace(/\.$/, "[]."));
  }
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((it) => homesOf(key, it, prefix));
  if (schema instanceof z.ZodObject) {
    const fields = Object.entries(schema.shape);
    const deeper = fields.flatMap(([name, field]) => homesOf(key, field, `${prefix}${name}.`));
    if (!Object.hasOwn(schema.shape, key)) return deeper;
    const [tag, literal] = fields.find(([, field]) => field instanceof z.ZodLiteral) ?? [];
    return [{ path: prefix + key, variant: tag && `"${tag}": "${literal.value}"` }, ...deeper];
  }
  const inner = schema instanceof z.ZodType && "innerType" in schema.def && schema.def.innerType;
  return inner ? homesOf(key, inner, prefix) : [];
}
