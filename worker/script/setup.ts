import { isSpecType } from "@modelcontextprotocol/server";
import * as z from "zod";
import { REVISIONS } from "../protocol/revisions.ts";
import { questionSchema } from "./effects/ask.ts";
import { httpStatus, jsonObject, jsonPointer, longText, toolName } from "./fields.ts";
import { oauthSetupSchema } from "./oauth-setup.ts";

/** The `server` part of a script: how the healthy server is set up. */

export const DEFAULT_TOOL = "run_configured_test_scenario";
export const FACETS = ["tools", "resources", "prompts"] as const;

const toolResult = jsonObject.refine((result) => isSpecType.CallToolResult(result), {
  error:
    'This is not a tool result. Give {"content": [{"type": "text", "text": "…"}]}, and break it with an edit effect if you want it broken.',
});

/** Tools that are code. A script names one in a tool's `use`. */
export const CODED_TOOLS = ["close_ticket", "show_protocol", "verify_region_header"] as const;

/** Schemas are listed as they are given, however odd, and arguments are not held to them. */
const toolSchema = z.strictObject({
  name: toolName,
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: jsonObject.optional(),
  outputSchema: jsonObject.optional(),
  annotations: jsonObject.optional(),
  icons: z.array(jsonObject).optional(),
  execution: jsonObject.optional(),
  _meta: jsonObject.optional(),
  result: toolResult.optional().describe("Without one, the tool reports as the default tool does."),
  use: z.enum(CODED_TOOLS).optional().describe("Code that answers in place of a result."),
  options: z
    .strictObject({ promptMessage: longText.optional(), defaultCloseReason: longText.optional() })
    .optional()
    .describe("Settings of the code named in `use`."),
  idempotencyKey: jsonPointer
    .optional()
    .describe('Where in its params a call has its key, such as "/arguments/key". A key runs once.'),
  ignoreArguments: z
    .array(jsonPointer)
    .max(20)
    .optional()
    .describe('What may differ between a call and its retry, such as "/arguments/sentAt".'),
});

export const toolsSchema = z.array(toolSchema).max(200);

export const setupSchema = z.strictObject({
  revisions: z
    .array(z.enum(REVISIONS))
    .min(1)
    .default([...REVISIONS]),
  sessions: z.boolean().default(false).describe("Legacy clients get a session."),
  unknownSessionStatus: httpStatus.min(400).default(404),
  tools: toolsSchema.optional().describe("In place of the default tool."),
  extraTools: toolsSchema.default([]).describe("Beside the default tool, or beside `tools`."),
  fields: jsonObject.default({}).describe("Added to the default tool's JSON."),
  structured: z
    .boolean()
    .default(false)
    .describe("Tools with no outputSchema declare one, and give structuredContent."),
  markers: z
    .boolean()
    .default(false)
    .describe("Each content block, structured result and error text ends in a random word."),
  ask: questionSchema.optional().describe("What every call asks the client before it completes."),
  paging: z
    .strictObject({
      facet: z.enum(FACETS),
      totalItems: z.int().min(1).max(1000).describe("The list is filled up to this many."),
      pageSize: z.int().min(1).max(1000),
    })
    .optional()
    .describe('Lists one facet by cursor. The cursor of page 2 is "page-2".'),
  oauth: oauthSetupSchema.optional(),
});

export type Setup = z.output<typeof setupSchema>;
export type Tool = z.output<typeof toolSchema>;
