import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { FACETS } from "../core/facets.ts";
import { limits } from "../core/limits.ts";
import { call, pause } from "../core/plan.ts";
import { milliseconds, toolName } from "../worker/script/fields.ts";
import { awkwardTool } from "./awkward-tool.ts";
import { always, scenario } from "./define.ts";
import { KEEPS_THE_REST, keepsTools } from "./expect.ts";
import { oddDefinition } from "./odd-definition.ts";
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
    title: "An advertised list that does not exist",
    summary: "The server advertises a capability, and its list gives -32601.",
    correctClient: "Stays connected, and uses the facets that work.",
    legality: { modern: "violation", legacy: "unspecified" },
    clause: clauses.capabilities,
    expects: keepsTools(
      "loses_tools_to_another_list_that_fails",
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
  awkwardTool,
  oddDefinition,
  scenario({
    id: "catalog.nulls",
    title: "Null for an absent field",
    summary:
      "The list of tools has null where a field should be left out, as many serializers write it.",
    correctClient: "Takes the null for an absent field, or leaves out only the tool that has it.",
    legality: "violation",
    clause: clauses.tool,
    expects: KEEPS_THE_REST,
    kinds: {
      next_cursor: {
        summary: "nextCursor is null.",
        correctClient: "Takes that for the end of the list.",
        clause: clauses.pagination,
        expects: keepsTools(
          "loses_tools_to_a_nextcursor_of_null",
          "a nextCursor of null",
          "Take null for an absent nextCursor.",
        ),
      },
      annotations: { summary: "One tool beside the healthy one has null for its annotations." },
    },
    script({ kind }) {
      const field = kind === "next_cursor" ? "nextCursor" : "tools/-1/annotations";
      const extraTools = [{ name: "null_annotations", description: "An awkward tool." }];
      return {
        ...(kind === "annotations" && { server: { extraTools } }),
        rules: [
          always({ method: "tools/list" }, { effect: "edit", set: { [`/result/${field}`]: null } }),
        ],
      };
    },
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
