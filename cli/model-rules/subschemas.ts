import { asObject, isObject, type JsonObject, pointerTo } from "../../core/json.ts";

/** Keywords that hold a schema or a list of them, and those that hold schemas by name. */
const HOLD_SCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];
const HOLD_NAMED_SCHEMAS = ["properties", "patternProperties", "$defs", "definitions"];

export interface Subschema {
  schema: JsonObject;
  path: string;
}

/**
 * A schema and those in it that describe a value. What is under `default` or `examples` is data,
 * and what is under `if` or `not` is a condition, so neither is among them.
 */
export function subschemasOf(root: unknown, rootPath: string): Subschema[] {
  const found: Subschema[] = [];
  const add = (schema: unknown, path: string) => isObject(schema) && found.push({ schema, path });
  add(root, rootPath);
  // The list grows as it is read, so that no depth can overflow the stack.
  for (const { schema, path } of found) {
    for (const keyword of HOLD_SCHEMAS) {
      const held = schema[keyword];
      if (!Array.isArray(held)) add(held, pointerTo(path, keyword));
      else for (const [at, each] of held.entries()) add(each, pointerTo(path, keyword, at));
    }
    for (const keyword of HOLD_NAMED_SCHEMAS) {
      for (const [name, each] of Object.entries(asObject(schema[keyword])))
        add(each, pointerTo(path, keyword, name));
    }
  }
  return found;
}
