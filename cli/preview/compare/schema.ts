/**
 * What a schema tells the model that the agent's version of it does not. Agents inline references and
 * rewrite unions, which loses nothing, so this compares what is said of each argument, wherever it is said.
 */

import { isDeepStrictEqual } from "node:util";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { gapsIn } from "./passage.ts";

/** Keywords that change what a model should send. */
const LIMITS = [
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["minLength", "maxLength", "pattern", "format", "default"],
  ...["minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"],
];
/** Generators write these where the author has set nothing. */
const SAYS_NOTHING =
  /^(null|false|""|\[\]|\{\}|-?\d{16,}|-?214748364[78]|"(u?int\d*|float|double)")$/;

export interface SchemaLoss {
  what: "argument" | "description" | "limit";
  /** Such as `edits[].oldText`. It is empty for the arguments as a whole. */
  argument: string;
  /** Which limit it is, or "the type" for the description of a schema that the argument refers to. */
  keyword?: string;
}

/** `description` is the tool's, as the model got it. An agent may move a part of the schema there. */
export function lossesInSchema(listed: unknown, got: unknown, description: string): SchemaLoss[] {
  const losses: SchemaLoss[] = [];
  const seen = new Set<JsonObject>();
  const places = [{ argument: "", before: [listed], after: [got] }];
  // The list grows as it is read.
  for (const place of places) {
    const { argument } = place;
    const before = expand(place.before, listed).filter((schema) => !seen.has(schema));
    const after = expand(place.after, got);
    const words = [...after.map((schema) => schema.description ?? ""), description].join("\n");
    const below = new Map<string, (schema: JsonObject) => unknown>();

    for (const schema of before) {
      seen.add(schema);
      const { description: own, properties, items, prefixItems, additionalProperties } = schema;
      if (typeof own === "string" && !words.includes(own) && gapsIn(words)(own))
        losses.push({
          what: "description",
          argument,
          ...(!place.before.includes(schema) && { keyword: "the type" }),
        });
      for (const keyword of lostLimits(schema, after, words))
        losses.push({ what: "limit", argument, keyword });
      for (const name of Object.keys(asObject(properties))) {
        const inner = argument ? `${argument}.${name}` : name;
        if (after.some((it) => Object.hasOwn(asObject(it.properties), name)))
          below.set(inner, (it) => asObject(it.properties)[name]);
        else losses.push({ what: "argument", argument: inner });
      }
      if (items ?? prefixItems)
        below.set(`${argument}[]`, (it) => [it.items, it.prefixItems].flat());
      if (isObject(additionalProperties))
        below.set(`${argument}.*`, (it) => it.additionalProperties);
    }
    for (const [inner, pick] of below)
      places.push({ argument: inner, before: before.flatMap(pick), after: after.flatMap(pick) });
  }
  return losses;
}

/** A limit that a description gives in words has not been lost. */
function lostLimits(schema: JsonObject, after: JsonObject[], words: string): string[] {
  const isLost = (value: unknown, kept: unknown[], said = words) =>
    !SAYS_NOTHING.test(JSON.stringify(value)) &&
    !kept.some((it) => isDeepStrictEqual(it, value)) &&
    !mentions(said, value);
  // "Sort by name or size" has the value "name", and does not say that it is the default.
  const namesChoices =
    "default" in schema && valuesOf(schema).filter((value) => mentions(words, value)).length > 1;
  const wordsOnDefault = namesChoices && !/default/i.test(words) ? "" : words;
  const keywords = LIMITS.filter(
    (keyword) =>
      keyword in schema &&
      isLost(
        schema[keyword],
        after.map((it) => it[keyword]),
        keyword === "default" ? wordsOnDefault : words,
      ),
  );
  const allowed = after.flatMap(valuesOf);
  if (valuesOf(schema).some((value) => isLost(value, allowed))) keywords.push("enum");

  const types = [...after.flatMap(typesOf), ...allowed.map((value) => typeof value)];
  if (typesOf(schema).some((type) => type !== "null" && !types.includes(type)))
    keywords.push("type");

  const required = after.flatMap((it) => it.required);
  const hasBecomeOptional = (name: string) =>
    !required.includes(name) &&
    after.some((it) => name in asObject(it.properties)) &&
    !mentions(words, name);
  if (Array.isArray(schema.required) && schema.required.some(hasBecomeOptional))
    keywords.push("required");
  return keywords;
}

/** A model sends whole numbers where they make sense, so an integer counts as a number. */
const typesOf = ({ type = [] }: JsonObject): string[] =>
  [type].flat().map((name) => `${name}`.toLowerCase().replace("integer", "number"));

const valuesOf = (schema: JsonObject): unknown[] =>
  "const" in schema ? [schema.const] : [schema.enum ?? []].flat();

/** Whether a description gives this value, as in "at most 10". */
function mentions(words: string, value: unknown): boolean {
  const text = JSON.stringify(value);
  if (typeof value === "string" && value !== "")
    return /^\w+$/.test(value)
      ? words.split(/\W/).includes(value)
      : words.includes(value) || words.includes(text);
  const tokens: string[] = words.match(/((?<!\w)-)?\d+(\.\d+)?|\w+/g) ?? [];
  return /^[\w.-]+$/.test(text) ? tokens.includes(text) : words.includes(text);
}

/** The schemas, with those that they refer to, and the branches of their unions. */
function expand(schemas: unknown[], root: unknown): JsonObject[] {
  const all = new Set(schemas.filter(isObject));
  for (const { $ref, anyOf, oneOf, allOf } of all) {
    const more = [typeof $ref === "string" && resolve($ref, root), anyOf, oneOf, allOf];
    for (const schema of more.flat().filter(isObject)) all.add(schema);
  }
  return [...all];
}

/** Only a reference within the schema leads anywhere. */
const resolve = (reference: string, root: unknown): unknown =>
  reference
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce((value, key) => Object(value)[key], reference.startsWith("#") ? root : undefined);
