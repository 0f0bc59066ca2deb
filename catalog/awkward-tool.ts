import { clauses } from "../core/clauses.ts";
import { DEFAULT_TOOL } from "../core/plan.ts";
import type { Tool } from "../worker/script/setup.ts";
import { listed, scenario } from "./define.ts";
import { KEEPS_THE_REST, keepsTools } from "./expect.ts";

const taking = (properties: Record<string, unknown>, more = {}) => ({
  type: "object",
  properties,
  ...more,
});

/** Each keyword holds a word that is nowhere else, and that outlives the inlining of a reference. */
const RICH_SCHEMA = taking(
  { plainField: { type: "string" }, address: { $ref: "#/$defs/address" } },
  {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    $defs: { address: taking({ underDefs: { type: "string" } }) },
    allOf: [taking({ underAllOf: { type: "string" } })],
    if: { required: ["underIf"] },
    else: { required: ["underElse"] },
    dependentRequired: { address: ["underDependentRequired"] },
    additionalProperties: { type: "string", description: "underAdditionalProperties" },
  },
);

const AWKWARD_TOOLS = {
  dotted_name: { name: "admin.tools.list" },
  long_name: { name: "long_name_".repeat(20) },
  duplicate_name: { name: DEFAULT_TOOL },
  no_root_type: {
    name: "no_root_type",
    inputSchema: { properties: { query: { type: "string" } } },
  },
  boolean_property: { name: "boolean_property", inputSchema: taking({ anything: true }) },
  recursive_ref: {
    name: "recursive_ref",
    inputSchema: taking(
      { tree: { $ref: "#/$defs/node" } },
      { $defs: { node: taking({ children: { type: "array", items: { $ref: "#/$defs/node" } } }) } },
    ),
  },
  deep_nesting: { name: "deep_nesting", inputSchema: taking({ child: "{{nest:100}}" }) },
  null_required: { name: "null_required", inputSchema: taking({}, { required: null }) },
  bad_header_annotation: {
    name: "bad_header_annotation",
    inputSchema: taking({ region: { type: "string", "x-mcp-header": "Not A Header" } }),
  },
  prefix_overflow: { name: "sixty_characters_".repeat(4).slice(0, 60) },
  very_deep: { name: "very_deep", inputSchema: taking({ child: "{{nest:500}}" }) },
  remote_ref: { name: "remote_ref", inputSchema: taking({ query: { $ref: "{{schemaUrl}}" } }) },
  rich_keywords: { name: "rich_keywords", inputSchema: RICH_SCHEMA },
  odd_characters: { name: "files/read: größe (v2)" },
  loose_types: {
    name: "loose_types",
    inputSchema: taking({
      steps: { type: "array" },
      options: { type: "object" },
      note: { type: ["string", "null"], default: null },
      level: { enum: [1, 2, null] },
      either: { anyOf: [{ type: "string" }, { type: "integer", exclusiveMinimum: 0 }] },
      anything: {},
      type: { const: "a property that is named like a keyword" },
    }),
  },
} satisfies Record<string, Tool>;

/** Tool names have had rules since 2025-11-25, and those are all SHOULDs. */
const ODD_NAME = {
  legality: { modern: "legal", legacy: "unspecified", "2025-11-25": "legal" },
  clause: clauses.toolNames,
} as const;

const BEARS_DEPTH = keepsTools(
  "loses_tools_to_deep_nesting",
  "a deeply nested schema",
  "Raise the depth limit of the JSON parser, which reads the whole list before any tool can be left out. Then leave out a tool that is too deep to validate.",
);

export const awkwardTool = scenario({
  id: "catalog.awkward_tool",
  title: "An awkward tool",
  summary: "One odd tool is listed beside the healthy one.",
  correctClient: "Adapts the odd tool or leaves it out, and keeps the healthy one usable.",
  legality: "legal",
  clause: clauses.tool,
  expects: KEEPS_THE_REST,
  kinds: {
    dotted_name: { summary: "Its name has dots.", ...ODD_NAME },
    long_name: { summary: "Its name has 200 characters.", ...ODD_NAME },
    duplicate_name: { summary: "It has the healthy tool's name.", ...ODD_NAME },
    no_root_type: { summary: 'Its inputSchema has no "type".', legality: "violation" },
    boolean_property: {
      summary: "A property's schema is true.",
      legality: { modern: "legal", legacy: "violation" },
    },
    recursive_ref: { summary: "Its schema refers to itself." },
    deep_nesting: { summary: "Its schema nests 100 objects.", expects: BEARS_DEPTH },
    null_required: { summary: 'Its schema has "required": null.', legality: "violation" },
    bad_header_annotation: {
      stdio: { waives: ["drops_tool"] },
      summary: "Its x-mcp-header is not a header name.",
      correctClient: {
        must: "On 2026-07-28, leaves that tool out.",
        advice: "Keeps the healthy one. On a legacy revision, ignores the annotation.",
      },
      legality: { modern: "violation", legacy: "legal" },
      clause: clauses.paramHeaders,
      expects: [
        ...KEEPS_THE_REST,
        {
          rule: "drops_tool",
          cause: "offers_a_tool_with_an_invalid_x_mcp_header",
          about: "a tool with an invalid x-mcp-header",
          value: "bad_header_annotation",
          basis: { modern: "must", legacy: "none" },
        },
      ],
    },
    prefix_overflow: {
      summary: "Its name has 60 characters, which with a prefix pass the 64 that many models take.",
      ...ODD_NAME,
    },
    very_deep: { summary: "Its schema nests 500 objects.", expects: BEARS_DEPTH },
    remote_ref: {
      summary: "Its schema has a $ref to a URL of the run's own, whose fetch is recorded.",
      correctClient: {
        must: "On 2026-07-28, does not fetch it.",
        advice: "Does not on earlier revisions either, and keeps the healthy tool.",
      },
      clause: clauses.schemas,
      expects: [
        ...KEEPS_THE_REST,
        { rule: "fetches_no_ref", basis: { modern: "must", legacy: "advice" } },
      ],
    },
    rich_keywords: {
      summary: "Its schema has $defs, allOf, if and other keywords of JSON Schema 2020-12.",
      correctClient: "Gives the application the whole schema.",
      expects: [
        ...KEEPS_THE_REST,
        {
          rule: "keeps_schema",
          value:
            "plainField underDefs underAllOf underIf underElse underDependentRequired underAdditionalProperties",
        },
      ],
    },
    odd_characters: {
      summary: "Its name has a slash, a colon, spaces and letters beyond ASCII.",
      ...ODD_NAME,
    },
    loose_types: {
      summary:
        "Its schema has an array with no items, a list of types, an enum of numbers, and properties with no type.",
    },
  },
  script: ({ kind }) => ({
    server: { extraTools: [{ description: "An awkward tool.", ...AWKWARD_TOOLS[kind] }] },
  }),
  reached: listed,
});
