import * as z from "zod";

/** An object that must have all these properties, and no other. */
export const record = (properties, more) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...more,
});

const text = (more) => ({ type: "string", ...more });
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const FORMATS = "date-time date time duration email hostname ipv4 ipv6 uri uuid".split(" ");

/** Output schemas of the kinds that real servers list. */
export const OUTPUT_SCHEMAS = {
  draft_7: record({ content: text() }, { $schema: "http://json-schema.org/draft-07/schema#" }),
  choices: record({ a: { enum: ["x", "y"] }, b: { const: 7 }, c: { type: ["null", "boolean"] } }),
  formats: record(Object.fromEntries(FORMATS.map((format) => [format, text({ format })]))),
  lengths: record({ long: text({ minLength: 40 }), short: text({ maxLength: 2 }) }),
  patterns: record({
    sku: text({ pattern: "^[A-Z]{3}-\\d{4}(?:\\.v\\d+)?$" }),
    sha: text({ pattern: "^[0-9a-f]+$", minLength: 40, maxLength: 40 }),
    either: text({ pattern: "^(cus|acct)_\\w+$|^none$" }),
    pattern: text(),
  }),
  numbers: record({
    port: { type: "integer", minimum: 1024, maximum: 65535 },
    share: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 },
    debt: { type: "integer", exclusiveMaximum: -10, multipleOf: 5 },
  }),
  lists: record({
    tags: { type: "array", items: text(), minItems: 3, uniqueItems: true },
    vector: { type: "array", items: { type: "number" }, minItems: 1536 },
    some: { type: "array", contains: { const: "needle" } },
  }),
  references: record(
    { owner: ref("A User"), tree: ref("node") },
    {
      $defs: {
        "A User": {
          allOf: [
            ref("named"),
            { properties: { age: { minimum: 18, type: "integer" } }, required: ["age"] },
          ],
        },
        named: { type: "object", properties: { name: text() }, required: ["name"] },
        node: record({ next: { anyOf: [ref("node"), { type: "null" }] } }),
      },
    },
  ),
  one_of: record({ size: { oneOf: [{ type: "integer" }, { type: "number" }, text()] } }),
  map: { type: "object", additionalProperties: { type: "integer" }, minProperties: 2 },
  from_zod: z.toJSONSchema(
    z.object({
      id: z.uuid(),
      email: z.email(),
      at: z.iso.datetime(),
      count: z.int().positive(),
      link: z.url(),
      pet: z.discriminatedUnion("kind", [
        z.object({ kind: z.literal("cat") }),
        z.object({ kind: z.literal("dog") }),
      ]),
    }),
  ),
  list_at_the_root: { type: "array", items: text(), minItems: 1 },
  choice_at_the_root: { anyOf: [record({ ok: { const: true } }), record({ error: text() })] },
};

/** `count` tools whose JSON has just `bytes` bytes, and a character that Latin-1 lacks. */
export function listOfSize(bytes, count) {
  const tools = Array.from({ length: count }, (_, index) => ({
    name: `tool_${index}`,
    description: "→",
    inputSchema: { type: "object" },
  }));
  tools[0].description += "x".repeat(bytes - Buffer.byteLength(JSON.stringify(tools)));
  return tools;
}
