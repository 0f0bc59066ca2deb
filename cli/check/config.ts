import * as z from "zod";
import { TRANSPORTS } from "../../findings/types.ts";
import { scriptField, toolsField } from "../files/arming.ts";
import type { InputFile, Path } from "../files/input-file.ts";
import { flag, oneOrMore, unquote, whole } from "../files/scalars.ts";
import { httpUrl, MAX_CONCURRENCY, MAX_REPEAT, MAX_SECONDS } from "../options.ts";
import { CALL_OUTCOMES, REVISIONS } from "../reference/client.ts";

/** The shape of a check file. The names in snake case are MCP Verdict's. */

/** YAML reads `name: 404` as a number. */
const label = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().min(1),
);
const mapping = z.record(z.string(), z.unknown());
const command = z
  .array(z.string(), { error: "Give a list of words, such as [node, main.js]." })
  .min(1);

const number = (error: string, max: number, read = unquote) =>
  z.preprocess(read, z.number({ error }).positive().max(max));

const fromPercent = (value: unknown) =>
  typeof value === "string" && /^[\d.]+ ?%$/.test(value)
    ? Number(`${Number.parseFloat(value)}e-2`)
    : unquote(value);

const fileName = z.string().min(1);
const toolsOrFile = z.union([fileName, toolsField]).optional();

const clientSchema = z.strictObject({ command, transport: z.enum(TRANSPORTS).optional() });

const serverSchema = z.discriminatedUnion(
  "transport",
  [
    z.strictObject({ transport: z.literal("stdio").optional(), command }),
    z.strictObject({
      transport: z.literal("streamable_http"),
      url: z.string().refine(httpUrl, "Give an http or https URL, with no user name or password."),
      auth_env: z.string().min(1).nullish(),
    }),
  ],
  {
    error: 'Give a "command", or "transport: streamable_http" and a "url".',
  },
);

/** A URL says which transport is meant. */
const serverField = z.preprocess(
  (value) => ("url" in Object(value) ? { transport: "streamable_http", ...Object(value) } : value),
  serverSchema,
);

const everyCheck = {
  name: label.optional(),
  description: z.string().nullish(),
  timeout: number(`Give seconds above 0, and at most ${MAX_SECONDS}.`, MAX_SECONDS).nullish(),
  repeat: whole(1, MAX_REPEAT).default(1),
  concurrency: whole(1, MAX_CONCURRENCY).default(1),
  bar: z
    .strictObject({
      passRate: number('Give a share above 0, such as 0.95, "95%" or 1.', 1, fromPercent).default(
        1,
      ),
      p99Ms: number("Give milliseconds above 0.", MAX_SECONDS * 1000).optional(),
    })
    .prefault({}),
};

const clientFields = z.strictObject({
  ...everyCheck,
  client: clientSchema,
  scenario: z.string().optional(),
  params: mapping.nullish(),
  script: scriptField.optional(),
  tools: toolsOrFile,
  expected: z.preprocess(
    (value) => (typeof value === "string" || Array.isArray(value) ? { outcome: value } : value),
    mapping,
  ),
});

const clientCheckSchema = clientFields.transform((check) => ({
  ...check,
  kind: "client" as const,
}));

const serverFields = z.strictObject({
  ...everyCheck,
  server: serverField,
  protocol: z.enum(REVISIONS).optional(),
  tool: z
    .strictObject({ name: label, arguments: mapping.nullish(), listed: flag.optional() })
    .optional(),
  expected: oneOrMore(z.enum(CALL_OUTCOMES)).optional(),
  expected_http_status: whole(100, 599).optional(),
});

const serverCheckSchema = serverFields
  .superRefine(({ server, tool, expected, expected_http_status: status }, context) => {
    const wrong = (key: string, message: string) =>
      context.addIssue({ code: "custom", path: [key], message });
    if (status === undefined) {
      if (!tool) wrong("tool", "Missing. Give the tool to call, or an expected_http_status.");
      if (!expected) wrong("expected", `Missing. Give one of ${CALL_OUTCOMES.join(", ")}.`);
    } else if (expected) wrong("expected", "Give this or expected_http_status, not both.");
    else if (server.transport !== "streamable_http") {
      wrong("expected_http_status", "A stdio server has no HTTP status. Give a server with a url.");
    }
  })
  .transform((check) => ({ ...check, kind: "server" as const }));

const listSchema = z.strictObject({
  client: clientSchema.optional(),
  server: serverField.optional(),
  name: everyCheck.name,
  description: everyCheck.description,
  tools: toolsOrFile,
  timeout: everyCheck.timeout,
  checks: z.array(mapping).min(1),
});

export type Server = z.output<typeof serverSchema>;
/** `at` is the check's place in its file. */
export type ClientCheck = z.output<typeof clientCheckSchema> & { at: Path };
export type ServerCheck = z.output<typeof serverCheckSchema> & { at: Path };
export type Check = ClientCheck | ServerCheck;
export type Bar = Check["bar"];

const KEYS = [clientFields, serverFields, listSchema].flatMap(({ shape }) => Object.keys(shape));

export function readChecks(file: InputFile): Check[] {
  // Any other key at the top may be there to hold anchors.
  const top = Object.fromEntries(
    Object.entries(file.parse(mapping)).filter(
      ([key]) => KEYS.includes(key) || isListKey(key) || !file.hasAnchor([key]),
    ),
  );
  if (!Object.keys(top).some(isListKey)) return [readCheck(file, [], top, {})];
  const { checks, ...shared } = file.parse(listSchema, [], top);
  return checks.map((check, index) => readCheck(file, ["checks", index], check, shared));
}

const isListKey = (key: string) => /^checks?$/i.test(key);

function readCheck(
  file: InputFile,
  at: Path,
  own: Record<string, unknown>,
  { client, server, timeout, tools }: Omit<z.output<typeof listSchema>, "checks">,
): Check {
  const has = (...keys: string[]) => keys.some((key) => key in own);
  const isServerCheck =
    !has("scenario", "script", "client") &&
    (has("server", "tool", "expected_http_status") || server !== undefined);
  const check = isServerCheck
    ? file.parse(serverCheckSchema, at, { server, timeout, ...own })
    : file.parse(clientCheckSchema, at, { client, timeout, tools, ...own });
  return { ...check, at };
}
