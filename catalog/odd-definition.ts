/** Tools that are odd in other parts than their name and their inputSchema. */

import { clauses } from "../core/clauses.ts";
import type { JsonObject } from "../core/json.ts";
import type { Expects } from "../findings/case.ts";
import { always, listed, scenario } from "./define.ts";
import { accepts, KEEPS_THE_REST } from "./expect.ts";

const giving = (properties: JsonObject, more = {}) => ({
  outputSchema: { type: "object", properties, ...more },
});

const TREE = giving(
  { tree: { $ref: "#/$defs/node" }, owner: { anyOf: [{ type: "string" }, { type: "null" }] } },
  {
    $defs: {
      node: {
        type: "object",
        properties: { children: { type: "array", items: { $ref: "#/$defs/node" } } },
      },
    },
    required: ["tree", "owner"],
  },
);

/** By the tool's name. A field that is undefined is taken out of the tool. */
const DEFINITIONS = {
  sparse: {
    no_description: { description: undefined },
    empty_description: { description: "", title: "" },
    empty_parts: { annotations: {}, icons: [], _meta: {} },
  },
  ornate: {
    long_description: {
      description: `Lines\r\n\t"quotes" <b>&amp;</b> \\ {braces} %s 😀 {{fill:20000}}`,
    },
    unknown_fields: { "x-vendor": { tier: 2 }, annotations: { readOnlyHint: true, "x-cost": 0.5 } },
    odd_icons: {
      icons: [{ src: "data:image/svg+xml;base64,PHN2Zy8+", sizes: ["any"], theme: "dark" }],
    },
    odd_meta: {
      _meta: { "com.example/none": null, "com.example/list": [1, { deep: true }], plain: "" },
    },
  },
  output_refs: { tree: TREE },
  output_keywords: {
    draft_07: giving(
      { id: { $ref: "#/definitions/id" } },
      {
        $schema: "http://json-schema.org/draft-07/schema#",
        definitions: { id: { type: "string" } },
      },
    ),
    own_keywords: giving({ count: { type: "integer", format: "uint64", "x-unit": "items" } }),
    lookahead: giving({ name: { type: "string", pattern: "^(?!-)[a-z-]+$" } }),
    same_id: giving({ a: { type: "string" } }, { $id: "urn:example:output" }),
    same_id_again: giving({ b: { type: "number" } }, { $id: "urn:example:output" }),
  },
  output_array: { rows: { outputSchema: { type: "array", items: { type: "string" } } } },
  output_invalid: {
    dangling_ref: giving({ user: { $ref: "#/$defs/missing" } }),
    bad_pattern: giving({ name: { type: "string", pattern: "(?P<name" } }),
    unknown_type: giving({ count: { type: "int" } }),
  },
  nulls: {
    null_parts: { title: null, description: null, outputSchema: null, icons: null, _meta: null },
  },
  wrong_types: {
    localised_description: { description: { en: "A tool" } },
    text_hint: { annotations: { readOnlyHint: "true" } },
    text_sizes: { icons: [{ src: "data:image/svg+xml;base64,PHN2Zy8+", sizes: "48x48" }] },
    list_meta: { _meta: [] },
  },
  incomplete: { no_schema: { inputSchema: undefined }, no_name: { name: undefined } },
} satisfies Record<string, Record<string, JsonObject>>;

const valid = (kind: keyof typeof DEFINITIONS) => ({
  correctClient: "Offers them all, and keeps the healthy one usable.",
  expects: [
    ...KEEPS_THE_REST,
    { rule: "offers_tools", value: Object.keys(DEFINITIONS[kind]).join(" ") },
  ] satisfies Expects,
});

export const oddDefinition = scenario({
  id: "catalog.odd_definition",
  title: "Tools with odd definitions",
  summary: "Beside the healthy tool are some that are odd in a part other than the inputSchema.",
  correctClient: "Adapts the odd tools or leaves them out, and keeps the healthy one usable.",
  legality: "legal",
  clause: clauses.tool,
  expects: KEEPS_THE_REST,
  kinds: {
    sparse: {
      summary: "One has no description. In two, the optional parts are empty.",
      ...valid("sparse"),
    },
    ornate: {
      summary:
        "They have a description of 20 KB, unknown fields and annotations, an SVG icon, and null in _meta.",
      ...valid("ornate"),
    },
    output_refs: {
      summary: "One has an outputSchema that refers to itself, and is called.",
      correctClient: "Calls it, and takes the result.",
      expects: accepts(
        "fails_on_an_output_schema_with_references",
        "an outputSchema with references",
        "Validate with a library for JSON Schema 2020-12, which resolves $ref within the schema.",
      ),
      steps: [{ do: "call", calls: [{ tool: "tree", arguments: {} }] }],
    },
    output_keywords: {
      summary:
        "Their outputSchemas have draft-07, an unknown format, a lookahead, and twice the same $id.",
    },
    output_array: {
      summary: "One has an outputSchema for an array.",
      legality: { modern: "legal", legacy: "violation" },
    },
    output_invalid: {
      summary: "Their outputSchemas have a $ref to nothing, a broken pattern and an unknown type.",
      legality: { modern: "violation", legacy: "unspecified", "2025-11-25": "violation" },
    },
    nulls: { summary: "One has null for each optional part.", legality: "violation" },
    wrong_types: {
      summary: "A description, a hint, an icon's sizes and a _meta are of the wrong type.",
      legality: "violation",
    },
    incomplete: { summary: "One has no inputSchema, and one no name.", legality: "violation" },
  },
  script({ kind }) {
    const tools = Object.entries<JsonObject>(DEFINITIONS[kind]);
    // The server makes a result that fits a tool's own outputSchema.
    if (kind === "output_refs")
      return { server: { extraTools: [{ name: "tree", description: "Gives a tree.", ...TREE }] } };
    // An edit comes after the SDK, which would mend or refuse some of these.
    const fields = tools.flatMap(([, parts], index) =>
      Object.entries(parts).map(
        ([part, value]) => [`/result/tools/${index - tools.length}/${part}`, value] as const,
      ),
    );
    const set = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
    const remove = fields.filter(([, value]) => value === undefined).map(([pointer]) => pointer);
    return {
      server: { extraTools: tools.map(([name]) => ({ name, description: "An odd tool." })) },
      rules: [always({ method: "tools/list" }, { effect: "edit", set, remove })],
    };
  },
  reached: listed,
});
