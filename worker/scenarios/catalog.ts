import * as z from "zod";
import { clauses } from "../../findings/clauses.ts";
import { call, pause } from "../../findings/plans.ts";
import { limits } from "../limits.ts";
import { FACETS } from "../script/facets.ts";
import { milliseconds, toolName } from "../script/fields.ts";
import { DEFAULT_TOOL, type Tool } from "../script/setup.ts";
import { always, listed, scenario } from "./define.ts";
import { keepsTools } from "./expect.ts";
import { pagination } from "./pagination.ts";

const mutation = z
  .strictObject({
    action: z.enum(["add", "remove", "rename"]),
    toolName,
    newName: toolName.optional(),
    afterMs: milliseconds.default(0),
    listChangedNotifications: z.int().min(0).max(100).default(1),
  })
  .refine(({ action, newName }) => action !== "rename" || newName !== undefined, {
    path: ["newName"],
    error: "Missing. Give the tool's new name.",
  });

const taking = (properties: Record<string, unknown>, more = {}) => ({
  type: "object",
  properties,
  ...more,
});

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
} satisfies Record<string, Tool>;

/** Tool names have had rules since 2025-11-25, and those are all SHOULDs. */
const ODD_NAME = {
  legality: { modern: "legal", legacy: "unspecified", "2025-11-25": "legal" },
  clause: clauses.toolNames,
} as const;

const KEEPS_THE_REST = keepsTools(
  "one odd tool",
  "Check the tools one by one, and leave out only those that fail.",
);

export const catalogScenarios = [
  scenario({
    id: "catalog.mutation",
    title: "A list of tools that changes",
    summary:
      "After the first tool call, tools are added, removed or renamed, and the listening stream says so. On 2026-07-28 a list must not change as the side effect of a request.",
    correctClient: "Lists the tools again when it is told, and offers the new list.",
    legality: { modern: "violation", legacy: "legal" },
    clause: { modern: "server/tools#capabilities", legacy: clauses.listChanged },
    expects: [{ rule: "lists_again", clause: clauses.listChanged }, "closes"],
    steps: [pause(300), call("first"), pause(2000), { do: "list" }],
    params: {
      mutations: z
        .array(mutation)
        .min(1)
        .max(limits.effectsPerRule)
        .prefault([{ action: "add", toolName: "added_tool" }])
        .describe("The changes. Each comes afterMs after the first call."),
    },
    script: ({ mutations }) => ({
      server: { sessions: true },
      rules: [
        {
          when: { method: "tools/call" },
          do: mutations.map(
            ({ action, toolName: name, newName, afterMs, listChangedNotifications: notify }) => ({
              effect: "change",
              at: "ran",
              what: `${action}_tool`,
              name,
              ...(newName && { newName }),
              afterMs,
              notify,
            }),
          ),
        },
      ],
    }),
  }),
  pagination,
  scenario({
    id: "catalog.facet_unavailable",
    title: "A facet that is not there",
    summary: "The server advertises a capability, and its list gives -32601.",
    correctClient: "Stays connected, and uses the facets that work.",
    legality: { modern: "violation", legacy: "unspecified" },
    clause: clauses.capabilities,
    expects: keepsTools(
      "another list that fails",
      "Fetch each list by itself, and treat one that fails as empty.",
    ),
    steps: [{ do: "listResources" }, call("first")],
    needs: "listResources",
    params: {
      unavailableFacets: z
        .array(z.enum(FACETS))
        .min(1)
        .max(3)
        .default(["resources"])
        .describe("The lists that fail."),
    },
    script: ({ unavailableFacets }) => ({
      rules: unavailableFacets.map((facet) =>
        always(
          { method: `${facet}/list` },
          { effect: "error", code: -32601, message: "Method not found" },
        ),
      ),
    }),
  }),
  scenario({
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
      deep_nesting: { summary: "Its schema nests 100 objects." },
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
            about: "a tool with an invalid x-mcp-header",
            value: "bad_header_annotation",
            basis: { modern: "must", legacy: "none" },
          },
        ],
      },
    },
    script: ({ kind }) => ({
      server: { extraTools: [{ description: "An awkward tool.", ...AWKWARD_TOOLS[kind] }] },
    }),
    reached: listed,
  }),
  scenario({
    id: "catalog.change_storm",
    title: "A list that never settles",
    summary: "Every listing of the tools is followed by list_changed on the listening stream.",
    correctClient: "Debounces its listing, and does not loop at full speed.",
    legality: "unspecified",
    clause: clauses.listChanged,
    expects: ["backs_off"],
    steps: [pause(300), { do: "list" }, pause(1200), call("first")],
    needs: "listening",
    params: {
      count: z.int().min(1).max(1000).default(1).describe("Notifications for each listing."),
    },
    script: ({ count }) => ({
      server: { sessions: true },
      rules: [
        always(
          { method: "tools/list" },
          {
            effect: "inject",
            on: "listen",
            message: { method: "notifications/tools/list_changed" },
            count,
          },
        ),
      ],
    }),
    reached: ({ injected }) => injected > 0,
  }),
];
