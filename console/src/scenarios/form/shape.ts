/** A parameter's JSON Schema, read as the control that it needs. */
export type Shape =
  | { type: "text"; long: boolean }
  /** `words` are the other values that it takes, such as "always". */
  | { type: "number"; words: string[]; signed: boolean }
  | { type: "flag" }
  | { type: "choice"; options: string[] }
  | { type: "list" | "map"; item: Shape; max: number }
  | { type: "group"; members: Member[] }
  /** Whatever has no better control is typed as JSON. */
  | { type: "json" };

export interface Member {
  name: string;
  description: string | undefined;
  fallback: unknown;
  required: boolean;
  shape: Shape;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const objectOf = (value: unknown) => (isObject(value) ? value : {});
export const arrayOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const isString = (value: unknown) => typeof value === "string";
const isNumeric = ({ type }: Record<string, unknown>) => type === "integer" || type === "number";

function shapeOf(given: unknown): Shape {
  const schema = objectOf(given);
  const alternatives = schema.anyOf ? arrayOf(schema.anyOf).map(objectOf) : [schema];
  const numeric = alternatives.find(isNumeric);
  if (numeric) {
    const words = alternatives.map((alternative) => alternative.const).filter(isString);
    return { type: "number", words, signed: !(Number(numeric.minimum) >= 0) };
  }
  if (schema.type === "boolean") return { type: "flag" };
  if (schema.type === "string") {
    if (schema.enum) return { type: "choice", options: arrayOf(schema.enum).filter(isString) };
    return { type: "text", long: Number(schema.maxLength) > 1024 };
  }
  if (schema.type === "array")
    return { type: "list", item: shapeOf(schema.items), max: Number(schema.maxItems ?? Infinity) };
  if (schema.properties) return { type: "group", members: membersOf(schema) };
  if (isObject(schema.additionalProperties))
    return { type: "map", item: shapeOf(schema.additionalProperties), max: Infinity };
  return { type: "json" };
}

export function membersOf(schema: Record<string, unknown>): Member[] {
  return Object.entries(objectOf(schema.properties)).map(([name, property]) => {
    const { description, default: fallback } = objectOf(property);
    return {
      name,
      description: isString(description) ? description : undefined,
      fallback,
      required: arrayOf(schema.required).includes(name),
      shape: shapeOf(property),
    };
  });
}
