import * as z from "zod";
import { factsSchema } from "../../../core/facts.ts";
import { ERAS } from "../../../core/revisions.ts";
import { reportSchema } from "../../../core/tour-report.ts";
import { show } from "../../../core/validate.ts";
import { verdictSchema } from "../../../core/verdict.ts";
import { jsonObject } from "../../script/fields.ts";
import type { Script } from "../../script/schema.ts";
import { toolsSchema } from "../../script/setup.ts";

/** A whole number in a query string. */
export const digits = (remedy: string) =>
  z
    .string()
    .regex(/^\d{1,15}$/, { error: ({ input }) => `Got ${show(input)}. ${remedy}` })
    .transform(Number);

/** A script is described by its schema, but passed on as written, with no defaults filled in. */
const writtenScript = z.custom<Script>().meta({ $ref: "#/components/schemas/Script" });

const OWN_UPSTREAM =
  'No run can name one, since a deployed copy fetches no URL that a user gives it. Run "misfire serve --upstream TARGET" on your own machine.';

export const armingSchema = z.strictObject({
  scenario: z
    .string()
    .optional()
    .describe('The id of a scenario or of a case, or "custom.<name>" for a saved script.'),
  params: jsonObject.optional(),
  tools: toolsSchema.optional().describe("Your own tools, in place of the default tool."),
  script: writtenScript.optional(),
  markers: z.boolean().optional().describe("True sets `server.markers` in the run's script."),
  era: z.enum(ERAS).optional().describe("The server speaks only this era."),
  upstream: z.never({ error: OWN_UPSTREAM }).optional().describe(OWN_UPSTREAM),
});

export const newRunSchema = armingSchema.extend({
  label: z.string().max(256).optional(),
  group: z.string().trim().max(256).optional().describe("Runs that share it are listed together."),
});

export const upstreamSchema = z.object({
  name: z.string().describe("Its command or origin, with no credential."),
  tools: z.array(jsonObject),
});

const issueSchema = z.object({ path: z.string(), message: z.string() });
const warnings = z.array(issueSchema).describe("What the script says and will not do.");

export const previewSchema = z.object({
  scenario: z.string(),
  params: jsonObject,
  script: writtenScript,
  warnings,
});

export const runSchema = previewSchema.extend({
  id: z.string(),
  url: z.string().describe("The MCP URL. Its key is a secret."),
  label: z.string().nullable(),
  group: z.string().nullable(),
  current: z.boolean().describe("Whether /mcp and the account's link lead to this run."),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
  endedAt: z.iso.datetime().nullable(),
  reached: z.boolean().describe("Whether the client has met the run's fault or condition."),
  rules: z
    .array(z.object({ matched: z.int(), fired: z.int() }))
    .describe("How often each of the script's rules has matched and fired, in their order."),
  reports: z
    .array(reportSchema)
    .describe("What a model has told the report tool, if there is one."),
  verdict: verdictSchema.nullable().describe("What a sweep made of the run, once it has ended."),
  facts: factsSchema,
  story: z.array(z.string()).describe("The facts as a few plain sentences."),
});

const foundRunSchema = runSchema
  .pick({
    id: true,
    label: true,
    group: true,
    current: true,
    createdAt: true,
    endedAt: true,
    reached: true,
    verdict: true,
  })
  .extend({
    case: z.string().describe("The scenario's id, with its kind."),
    requests: z.int(),
    mistakes: z.int().describe("How many rules were broken."),
    standsFor: z.int().describe("How many runs this is, where it is the newest of a group."),
  });

export const runSearchSchema = z.object({
  runs: z.array(foundRunSchema),
  total: z.int(),
  nextCursor: z.string().nullable(),
});

export type RunSearch = z.infer<typeof runSearchSchema>;

export const scriptEntrySchema = z.object({
  name: z.string(),
  scenario: z.string(),
  savedAt: z.iso.datetime(),
});
export const savedScriptSchema = scriptEntrySchema.extend({ script: writtenScript, warnings });
export const scriptBodySchema = writtenScript;

export const meSchema = z.object({
  id: z.string().describe("Any request may give it as ?account=, and is then refused for another."),
  email: z.string(),
  token: z.string().describe("Opens /mcp only."),
  apiToken: z.string().describe("Opens /api too."),
  url: z.string(),
  link: z.string().describe("The current run's URL for clients that take no header."),
});

export const healthSchema = z.object({
  ok: z.literal(true),
  version: z.string(),
  signIn: z.array(z.enum(["google", "github", "token"])).describe("The ways to sign in here."),
  feedback: z.boolean().describe("Whether feedback can be sent."),
});

export const errorSchema = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    issues: z.array(issueSchema).optional(),
  }),
});

export type ArmingInput = z.input<typeof newRunSchema>;
export type Preview = z.infer<typeof previewSchema>;
export type Run = z.infer<typeof runSchema>;
export type SavedScript = z.infer<typeof savedScriptSchema>;
export type Me = z.infer<typeof meSchema>;
export type Health = z.infer<typeof healthSchema>;
