import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
import { asObject, isObject, type JsonObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import { exampleNumber, exampleText } from "./example-scalars.ts";
import { valueAt } from "./pointer.ts";

/** Values that fit a JSON Schema, for a tool that has an `outputSchema` and no `result`. */

const ATTEMPTS = 6;
const MAX_DEPTH = 24;
/** A short schema can ask for endless work, so making and checking both count their steps. */
const MAKING_STEPS = 20_000;
const CHECKING_STEPS = 500_000;

/** The smallest value that fits `schema`, or undefined if none was found. */
export function exampleOf(schema: JsonObject): unknown {
  const maker = new Maker(withPlainNumbers(schema));
  const fits = checkerOf(schema);
  for (let variant = 0; variant < ATTEMPTS; variant++) {
    const value = maker.make([maker.root], variant, 0);
    if (value !== undefined && fits(value)) return value;
  }
  return undefined;
}

/**
 * Checks values with the SDK's validator. A user's regular expression could run for minutes, so
 * none is ever run: text is built from its pattern, and taken on trust.
 */
export function checkerOf(schema: JsonObject): (value: unknown) => boolean {
  let steps = CHECKING_STEPS;
  const counting: ProxyHandler<JsonObject> = {
    get(target, key) {
      if (steps-- < 0) throw new RangeError("The schema takes too many steps");
      return Reflect.get(target, key);
    },
  };
  const bounded = JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === "patternProperties" || (key === "pattern" && !isObject(value))) return undefined;
    return isObject(value) ? new Proxy(value, counting) : value;
  });
  let validate: ((value: unknown) => { valid: boolean }) | undefined;
  return (value) => {
    try {
      validate ??= new CfWorkerJsonSchemaValidator().getValidator(bounded);
      return validate(withPlainNumbers(value)).valid;
    } catch {
      // An unknown dialect, a reference that leads nowhere, or too many steps.
      return false;
    }
  };
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const rotated = <T>(items: T[], by: number) => [
  ...items.slice(by % items.length),
  ...items.slice(0, by % items.length),
];

class Maker {
  #steps = MAKING_STEPS;

  constructor(readonly root: unknown) {}

  /** A value for all of `schemas` at once, or undefined. Each `variant` gives another, if it can. */
  make(schemas: unknown[], variant: number, depth: number): unknown {
    this.#steps -= 1 + schemas.length;
    if (this.#steps < 0 || depth > MAX_DEPTH || schemas.includes(false)) return undefined;
    const parts = schemas.map(asObject);
    const index = parts.findIndex((part) => part.$ref || part.allOf || part.anyOf || part.oneOf);
    if (index === -1) return this.#makePlain(parts, variant, depth);

    const { $ref, allOf, anyOf, oneOf, ...own } = asObject(parts[index]);
    const choice = anyOf ?? oneOf;
    const rest = [...parts.with(index, own), ...listOf(allOf)];
    if (anyOf && oneOf) rest.push({ oneOf });
    if (typeof $ref === "string") rest.push(this.#resolve($ref));
    for (const branch of choice ? rotated(listOf(choice), variant) : [{}]) {
      const value = this.make([...rest, branch], variant, depth + 1);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  #resolve(ref: string): unknown {
    const pointer = new URLSearchParams(`to=${ref.replace(/[+&]/g, encodeURIComponent)}`).get("to");
    return pointer?.match(/^#(\/|$)/) ? valueAt(this.root, pointer.slice(1)) : {};
  }

  #makePlain(parts: JsonObject[], variant: number, depth: number): unknown {
    const schema: JsonObject = Object.assign({}, ...parts);
    if ("const" in schema) return schema.const;
    if (schema.enum) return rotated(listOf(schema.enum), variant)[0];
    switch (typeOf(parts, schema, depth)) {
      case "object":
        return this.#makeObject(parts, schema, variant, depth);
      case "array":
        return this.#makeArray(parts, schema, variant, depth);
      case "string": {
        const text = exampleText(schema, variant);
        this.#steps -= (text?.length ?? 0) / 16;
        return text;
      }
      case "integer":
        return exampleNumber(schema, variant, true);
      case "number":
        return exampleNumber(schema, variant, false);
      case "boolean":
        return variant % 2 === 0;
      case "null":
        return null;
      default:
        return undefined;
    }
  }

  #makeObject(parts: JsonObject[], schema: JsonObject, variant: number, depth: number) {
    const names = new Set(parts.flatMap(({ required }) => listOf(required).map(String)));
    const spare = parts.flatMap(({ properties }) => Object.keys(asObject(properties)));
    while (names.size < Number(schema.minProperties) && this.#steps-- > 0) {
      names.add(spare.shift() ?? `key${names.size}`);
    }
    for (const name of names) {
      for (const other of listOf(asObject(schema.dependentRequired)[name])) names.add(`${other}`);
    }
    const entries = [...names].map((name) => {
      const own = parts.map((part) => asObject(part.properties)[name] ?? part.additionalProperties);
      return [name, this.make(own.filter(Boolean), variant, depth + 1)];
    });
    return entries.some(([, value]) => value === undefined)
      ? undefined
      : Object.fromEntries(entries);
  }

  #makeArray(parts: JsonObject[], schema: JsonObject, variant: number, depth: number) {
    const tuple = listOf(schema.prefixItems ?? schema.items);
    const each = parts.map(({ items }) => items).filter(isObject);
    const containing = schema.contains ? Number(schema.minContains ?? 1) : 0;
    const length = Math.max(Number(schema.minItems ?? 0), tuple.length + containing);
    const items: unknown[] = [];
    for (let index = 0; index < length; index++) {
      const own = index < tuple.length ? [tuple[index]] : each;
      const more = index >= length - containing ? [schema.contains] : [];
      const item = this.make(
        [...own, ...more],
        variant + (schema.uniqueItems ? index : 0),
        depth + 1,
      );
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }
}

/** The first type that all parts allow, with null last. With none named, the keywords tell. */
function typeOf(parts: JsonObject[], schema: JsonObject, depth: number): unknown {
  const named = parts.filter(({ type }) => type).map(({ type }) => [type].flat());
  if (named.length > 0) {
    const allows = (types: unknown[], type: unknown) =>
      types.includes(type) || (type === "integer" && types.includes("number"));
    const common = named.flat().filter((type) => named.every((types) => allows(types, type)));
    return common.find((type) => type !== "null" && depth < MAX_DEPTH / 2) ?? common.at(-1);
  }
  if (schema.items || schema.prefixItems) return "array";
  return schema.properties || schema.required || depth === 0 ? "object" : "string";
}
