/** Plain values for a JSON Schema. They fit most schemas, and are not checked. */

/** Only those that the schema requires. */
export function sampleArguments(schema: unknown): Record<string, unknown> {
  const { required, properties } = Object(schema);
  const names: string[] = Array.isArray(required) ? required : [];
  return Object.fromEntries(names.map((name) => [name, sampleOf(properties?.[name])]));
}

export function sampleOf(schema: unknown): unknown {
  const { type, minimum = 1, minItems, items, anyOf, oneOf, ...rest } = Object(schema);
  const offered = rest.const ?? rest.default ?? rest.examples?.[0] ?? rest.enum?.[0];
  if (offered !== undefined) return offered;
  if (anyOf ?? oneOf) return sampleOf((anyOf ?? oneOf)[0]);
  const [kind] = [type].flat();
  if (kind === "object") return sampleArguments(schema);
  if (kind === "array") return minItems > 0 ? [sampleOf(items)] : [];
  if (kind === "number" || kind === "integer") return minimum;
  return kind === "boolean" ? false : "misfire";
}
