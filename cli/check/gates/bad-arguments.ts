/** Arguments that are wrong or extreme, made from a tool's schema and sound ones. */

import { createHash } from "node:crypto";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { sampleOf } from "../../sample.ts";
import type { Validate } from "../requirements/schemas.ts";

const MAX_CHARACTERS = 2 ** 20;
const MAX_ITEMS = 2 ** 13;
/** The parsers of the official SDKs stop at 128 levels or more, which JSON allows them. */
const MAX_NESTING = 120;
/** How far into objects and arrays the places go. */
const MAX_DEPTH = 3;
const WRONG_TYPES_PER_PLACE = 2;
const MAX_PER_TOOL = 60;
const ANY_VALUES = [7, 1.5, "misfire", true, null, [], {}];

export interface BadArguments {
  /** The largest size to try. It is 1 for those that have no size. */
  most: number;
  make(size: number): unknown;
  describe(size: number): string;
  /** SDKs convert such a value, as they do true to 1, or drop it. So a success is no defect. */
  mayBeForgiven?: boolean;
  isNested?: boolean;
}

/** A value in the arguments, and the way to put another in its place. Undefined removes it. */
interface Place {
  path: string;
  schema: JsonObject;
  required: boolean;
  put(value: unknown): JsonObject;
}

/** The first are the sound ones, to show what the tool does when nothing is wrong. */
export function badArgumentsFor(
  schema: unknown,
  sound: JsonObject,
  validate: Validate,
  seed: string,
): BadArguments[] {
  const root = { path: "", schema: asObject(schema), required: true, put: asObject };
  const places = [...placesIn(root, sound, MAX_DEPTH)];
  const stranger: Place = {
    path: "an unknown argument",
    schema: {},
    required: false,
    put: (misfire) => ({ ...sound, misfire }),
  };
  const all = [
    ...places.flatMap((place) => [
      ...missing(place),
      ...mistyped(place, validate, seed),
      ...oversized(place),
    ]),
    ...places.filter(({ path }) => !path.includes(".")).map(deep),
    { ...deep(stranger), mayBeForgiven: true },
  ];
  const chosen = new Set(shuffled(all, seed, (bad) => bad.describe(1)).slice(0, MAX_PER_TOOL));
  return [
    fixed(sound, "ordinary arguments"),
    // A client may leave them out, and a model may write them as one text.
    { ...fixed(undefined, "no arguments field"), mayBeForgiven: true },
    { ...fixed(JSON.stringify(sound), "arguments as one text"), mayBeForgiven: true },
    ...all.filter((bad) => chosen.has(bad)),
  ];
}

function* placesIn(parent: Place, value: unknown, depth: number): Generator<Place> {
  if (depth === 0) return;
  const { properties, required, items } = parent.schema;
  const within = (
    key: string,
    schema: unknown,
    isRequired: boolean,
    put: (child: unknown) => unknown,
  ): Place => ({
    path: parent.path ? `${parent.path}.${key}` : key,
    schema: asObject(schema),
    required: isRequired,
    put: (child) => parent.put(put(child)),
  });
  if (isObject(items)) {
    const place = within("0", items, false, (item) => [item]);
    yield place;
    yield* placesIn(place, [value].flat()[0] ?? sampleOf(items), depth - 1);
  }
  for (const [key, schema] of Object.entries(asObject(properties))) {
    const { [key]: own = sampleOf(schema), ...others } = asObject(value);
    const put = (child: unknown) => (child === undefined ? others : { ...others, [key]: child });
    const place = within(key, schema, [required].flat().includes(key), put);
    yield place;
    yield* placesIn(place, own, depth - 1);
  }
}

const fixed = (args: unknown, words: string): BadArguments => ({
  most: 1,
  make: () => args,
  describe: () => words,
});

const missing = ({ path, schema, required, put }: Place) =>
  required
    ? [{ ...fixed(put(undefined), `${path} missing`), mayBeForgiven: "default" in schema }]
    : [];

const mistyped = ({ path, put }: Place, validate: Validate, seed: string) =>
  shuffled(ANY_VALUES, seed + path, (value) => JSON.stringify(value))
    .filter((value) => validate(put(value)) !== undefined)
    .slice(0, WRONG_TYPES_PER_PLACE)
    .map((value) => ({
      ...fixed(put(value), `${path} as ${JSON.stringify(value)}`),
      mayBeForgiven: value === null || typeof value !== "object",
    }));

/** A large number that the schema allows may rightly mean long work, so none is sent. */
function oversized({ path, schema, put }: Place): BadArguments[] {
  const { type, items, maximum } = schema;
  const sized = (most: number, unit: string, make: (size: number) => unknown) => [
    {
      most,
      make: (size: number) => put(make(size)),
      describe: (size: number) => `${path} with ${size} ${unit}`,
    },
  ];
  const types = [type].flat();
  if (types.includes("string"))
    return sized(MAX_CHARACTERS, "characters", (size) => "x".repeat(size));
  if (types.includes("array"))
    return sized(MAX_ITEMS, "items", (size) => Array(size).fill(sampleOf(items)));
  if (typeof maximum !== "number" || !Number.isSafeInteger(Math.floor(maximum) + 1)) return [];
  const above = Math.floor(maximum) + 1;
  return [fixed(put(above), `${path} as ${above}`)];
}

const deep = ({ path, put }: Place): BadArguments => ({
  most: MAX_NESTING,
  isNested: true,
  make: (size) => put(JSON.parse("[".repeat(size) + "]".repeat(size))),
  describe: (size) => `${path} as lists nested ${size} deep`,
});

function shuffled<T>(items: T[], seed: string, keyOf: (item: T) => string): T[] {
  const rank = (item: T) =>
    createHash("sha256")
      .update(`${seed} ${keyOf(item)}`)
      .digest("hex");
  return items.toSorted((a, b) => rank(a).localeCompare(rank(b)));
}
