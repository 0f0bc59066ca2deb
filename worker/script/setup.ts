import { isSpecType } from "@modelcontextprotocol/server";
import * as z from "zod";
import { FACETS } from "../../core/facets.ts";
import { isObject } from "../../core/json.ts";
import { DAY_MS, limits } from "../../core/limits.ts";
import { REVISIONS } from "../../core/revisions.ts";
import { httpStatus, jsonObject, jsonPointer, longText, shortText, toolName } from "./fields.ts";
import { oauthSetupSchema } from "./oauth-setup.ts";
import { questionSchema } from "./question.ts";
import { tasksSetupSchema } from "./tasks-setup.ts";

/** The `server` part of a script: how the healthy server is set up. */

/** Whether a result is sound once its `{{fill:N}}` are letters, which may be an image's base64. */
function isSound(result: unknown): boolean {
  const fill = (_: string, count: string) => "x".repeat(Number(count) % 4);
  const text = JSON.stringify(result).replace(/\{\{fill:(\d{1,8})\}\}/g, fill);
  return isSpecType.CallToolResult(JSON.parse(text));
}

const toolResult = jsonObject.refine(isSound, {
  error:
    'This is not a tool result. Give {"content": [{"type": "text", "text": "…"}]}, and break it with an edit effect if you want it broken.',
});

/** Tools that are code. A script names one in a tool's `use`. */
export const CODED_TOOLS = [
  "close_ticket",
  "show_protocol",
  "verify_region_header",
  "report",
] as const;

/**
 * Schemas are listed as they are given, however odd, and arguments are not held to them. Real
 * servers add fields of their own, which are listed too, and write null for an absent one.
 */
export const toolSchema = z.looseObject({
  name: toolName,
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: jsonObject.optional(),
  outputSchema: jsonObject.nullish(),
  annotations: jsonObject.nullish(),
  icons: z.array(jsonObject).nullish(),
  execution: jsonObject.nullish(),
  _meta: jsonObject.nullish(),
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

export const toolsSchema = z.array(toolSchema).max(limits.tools);

/** What it has beside `contents` is listed. */
const resourceSchema = z.looseObject({
  uri: z.string().min(1).max(256),
  name: shortText,
  contents: z
    .array(jsonObject)
    .describe("What reading it gives. An item with no uri gets its own."),
});

/** What it has beside `messages` is listed. */
const promptSchema = z.looseObject({
  name: shortText,
  description: z.string().optional(),
  messages: z.array(jsonObject).describe("What getting it gives, whatever the arguments."),
});

export const setupSchema = z.strictObject({
  revisions: z
    .array(z.enum(REVISIONS))
    .min(1)
    .default([...REVISIONS]),
  sessions: z.boolean().default(false).describe("Legacy clients get a session."),
  sse: z
    .strictObject({ endpoint: z.enum(["path", "relative", "absolute"]).default("path") })
    .optional()
    .describe("Serves the HTTP+SSE transport of 2024-11-05 in place of Streamable HTTP."),
  unknownSessionStatus: httpStatus.min(400).default(404),
  tools: toolsSchema.optional().describe("In place of the default tool."),
  upstream: z
    .boolean()
    .default(false)
    .describe("Your own server does the work. A local server sets this if it has an upstream."),
  extraTools: toolsSchema.default([]).describe("Beside the default tool, or beside `tools`."),
  extraResources: z
    .array(resourceSchema)
    .max(limits.tools)
    .default([])
    .describe("Beside the usual resources."),
  extraPrompts: z
    .array(promptSchema)
    .max(limits.tools)
    .default([])
    .describe("Beside the usual prompts."),
  instructions: z.string().optional().describe("What the server says of how it is to be used."),
  verbatimTools: z
    .boolean()
    .default(false)
    .describe("The inputSchemas of `tools` hold no placeholders: any {{ in them is text."),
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
  capabilities: jsonObject
    .refine((given) => Object.values(given).every(isObject), {
      error: 'Each capability is an object. Give {"tools": {}}, and leave out what is not offered.',
    })
    .optional()
    .describe("In place of the usual ones. The methods of one that is left out give -32601."),
  cache: z
    .strictObject({
      ttlMs: z.int().min(0).max(DAY_MS),
      scope: z.enum(["private", "public"]).default("private"),
    })
    .optional()
    .describe("How long a modern client may keep a list or a resource. Without it, not at all."),
  tasks: tasksSetupSchema.optional(),
  oauth: oauthSetupSchema.optional(),
});

export type Setup = z.output<typeof setupSchema>;
export type Tool = z.output<typeof toolSchema>;
