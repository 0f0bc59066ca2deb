/** Rules on a tool's `inputSchema`. */

import { Ajv2020 } from "ajv/dist/2020.js";
import { asObject, deeperThan, isObject, type JsonObject, pointerTo } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import { documented, OPENAI, type Rule, reported, type Tool } from "./rule.ts";
import { subschemasOf } from "./subschemas.ts";

const ROOT = "/inputSchema";
const DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema";
/** The validator recurses, and a deeper schema could overflow the stack. */
const MAX_VALIDATED_DEPTH = 200;
/** JSON Schema's keywords that the reports show Gemini's `parameters` to lack. */
const NOT_IN_OPENAPI_FORM = [
  "$schema",
  "additionalProperties",
  "const",
  "exclusiveMinimum",
  "propertyNames",
];

/** Where a schema is wrong, and what it has there. */
type Find = (schema: JsonObject, tool: Tool) => { path: string; has: string }[];

const inEachSchema =
  (find: Find): Rule["check"] =>
  ({ tools }) =>
    tools.flatMap((tool) =>
      (isObject(tool.inputSchema) ? find(tool.inputSchema, tool) : []).map(({ path, has }) => ({
        tool: tool.name,
        path,
        detail: `${tool.name} has ${has} at ${path}.`,
      })),
    );

const atTheTop = (keywords: string[]) =>
  inEachSchema((schema) =>
    keywords.filter((it) => it in schema).map((keyword) => ({ path: ROOT, has: keyword })),
  );

const hasType = ({ type }: JsonObject, name: string) =>
  [type].flat().some((each) => typeof each === "string" && each.toLowerCase() === name);

let validator: Ajv2020 | undefined;

const invalidParts: Find = (schema) => {
  if (deeperThan(schema, MAX_VALIDATED_DEPTH)) return [];
  validator ??= new Ajv2020({ validateFormats: false });
  if (validator.validate(DRAFT_2020, withPlainNumbers(schema))) return [];
  const { instancePath = "", message } = validator.errors?.[0] ?? {};
  return [{ path: ROOT + instancePath, has: `a value that ${message}` }];
};

const FLATTEN =
  "Make the schema one object that lists every property. Say in the description which of them go together, and check that in the tool.";

export const SCHEMA_RULES: Rule[] = [
  {
    id: "root_not_object",
    refuses: 'a schema whose type is not "object"',
    remedy: 'Give the schema "type": "object", with the arguments as its properties.',
    sources: [
      reported(OPENAI, "chatanywhere/GPT_API_free/issues/403", "2025-06-19"),
      documented(["messages"], "@anthropic-ai/sdk", "1.25.0"),
      documented(["gemini"], "@google/genai", "3.6.1"),
    ],
    check: inEachSchema((schema) =>
      hasType(schema, "object") || Object.keys(schema).length === 0
        ? []
        : [
            {
              path: ROOT,
              has: schema.type ? `the type ${JSON.stringify(schema.type)}` : "no type",
            },
          ],
    ),
  },
  {
    id: "root_union",
    refuses: "oneOf, anyOf or allOf at the top of a schema",
    remedy: FLATTEN,
    sources: [
      reported(OPENAI, "chatanywhere/GPT_API_free/issues/403", "2025-06-19"),
      reported(["messages"], "kenn-io/kata/pull/365", "2026-09-14"),
    ],
    check: atTheTop(["oneOf", "anyOf", "allOf"]),
  },
  {
    id: "root_enum_or_not",
    refuses: "enum or not at the top of a schema",
    remedy: FLATTEN,
    sources: [reported(OPENAI, "chatanywhere/GPT_API_free/issues/403", "2025-06-19")],
    check: atTheTop(["enum", "not"]),
  },
  {
    id: "root_without_properties",
    refuses: "a schema with no properties field",
    remedy: 'Add "properties": {} to the schema of a tool that takes no arguments.',
    sources: [reported(OPENAI, "inboxapi/cli/issues/106", "2026-05-06")],
    // The reports are of a bare object. One that says what else it takes has not been seen to fail.
    check: inEachSchema((schema) =>
      hasType(schema, "object") && !("properties" in schema || "additionalProperties" in schema)
        ? [{ path: ROOT, has: "no properties field" }]
        : [],
    ),
  },
  {
    id: "array_without_items",
    refuses: "an array with no items",
    remedy: 'Give the array "items", such as {"type": "string"}, or {} for any value.',
    sources: [
      reported(OPENAI, "spacelift-io/spacectl/issues/402", "2026-03-18"),
      reported(["gemini"], "Skyvern-AI/skyvern/issues/8611", "2026-09-18"),
    ],
    check: inEachSchema((root) =>
      subschemasOf(root, ROOT)
        .filter(({ schema }) => hasType(schema, "array") && !("items" in schema))
        .map(({ path }) => ({ path, has: "an array with no items" })),
    ),
  },
  {
    id: "property_name",
    refuses:
      "an argument's name of more than 64 characters, or with any but letters, digits and _ - .",
    remedy: "Rename the argument. For example, $top can become top, and ids[] can become ids.",
    sources: [reported(["messages"], "anthropics/claude-code/issues/79418", "2026-07-20")],
    check: inEachSchema(({ properties }) =>
      Object.keys(asObject(properties))
        .filter((name) => !/^[\w.-]{1,64}$/.test(name))
        .map((name) => ({
          path: pointerTo(ROOT, "properties", name),
          has: `an argument named "${name}"`,
        })),
    ),
  },
  {
    id: "invalid_schema",
    refuses: "a schema that is not valid JSON Schema 2020-12",
    remedy:
      "Correct the keyword. In 2020-12, exclusiveMinimum is a number, required is a list, and a tuple is written with prefixItems. If a library writes your schema, use an object in place of the tuple.",
    sources: [reported(["messages"], "Dokploy/mcp/issues/74", "2026-08-16")],
    check: inEachSchema(invalidParts),
  },
  {
    id: "openapi_keyword",
    refuses: `${NOT_IN_OPENAPI_FORM.join(", ")} in a schema that is sent as parameters`,
    remedy:
      "Leave the keyword out. The agent can avoid this by sending the schema as parametersJsonSchema.",
    sources: [reported(["gemini"], "openswarm-ai/openswarm/issues/24", "2026-12-31")],
    check: inEachSchema((root, { inOpenApiForm }) =>
      (inOpenApiForm ? subschemasOf(root, ROOT) : []).flatMap(({ schema, path }) =>
        NOT_IN_OPENAPI_FORM.filter((it) => it in schema).map((has) => ({ path, has })),
      ),
    ),
  },
];
