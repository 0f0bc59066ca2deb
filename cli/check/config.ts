import { dirname, resolve } from "node:path";
import * as z from "zod";
import { TRANSPORTS } from "../../core/codes.ts";
import { isObject } from "../../core/json.ts";
import { scriptField, toolsField } from "../files/arming.ts";
import type { InputFile, Path } from "../files/input-file.ts";
import { oneOrMore, whole } from "../files/scalars.ts";
import type { UpstreamOptions } from "../local/options.ts";
import { CALL_OUTCOMES, REVISIONS } from "../reference/client.ts";
import type { ServerTarget } from "../servers/target.ts";
import {
  calledTool,
  command,
  everyCheck,
  label,
  mapping,
  orOutcome,
  repeats,
  seconds,
  serverField,
  toolField,
} from "./fields.ts";
import { GATES, type Gate, gateName, gateSchema } from "./gates/config.ts";

/** The shape of a check file. The names in snake case are MCP Verdict's. */

const fileName = z.string().min(1);
const toolsOrFile = z.union([fileName, toolsField]).optional();

const clientSchema = z.strictObject({ command, transport: z.enum(TRANSPORTS).optional() });

const clientFields = z.strictObject({
  ...everyCheck,
  ...repeats(),
  client: clientSchema,
  scenario: z.string().optional(),
  params: mapping.nullish(),
  script: scriptField.optional(),
  tools: toolsOrFile,
  tool: toolField.optional(),
  prompt: label.optional(),
  expected: orOutcome(mapping),
});

const clientCheckSchema = clientFields.transform((check) => ({
  ...check,
  kind: "client" as const,
}));

const serverFields = z.strictObject({
  ...everyCheck,
  ...repeats(),
  server: serverField,
  protocol: z.enum(REVISIONS).optional(),
  tool: calledTool.optional(),
  expected: z
    .preprocess(
      (value, context) => {
        if (!isObject(value)) return value;
        context.addIssue({
          code: "custom",
          message: 'Give an outcome. To expect more, put tool and expected in a list of "steps".',
        });
        return z.NEVER;
      },
      oneOrMore(z.enum(CALL_OUTCOMES)),
    )
    .optional(),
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

/** A file has one Misfire, so one upstream. */
const upstreamSchema = z.strictObject({
  upstream: serverField.optional(),
  upstreamTimeout: seconds.optional(),
});

/** `at` is the check's place in its file. */
export type ClientCheck = z.output<typeof clientCheckSchema> & { at: Path };
export type ServerCheck = z.output<typeof serverCheckSchema> & { at: Path };
export type Check = ClientCheck | ServerCheck | (Gate & { kind: "gate"; at: Path });
export type Bar = Check["bar"];

export interface CheckFile extends UpstreamOptions {
  checks: Check[];
}

const KEYS = [clientFields, serverFields, listSchema, upstreamSchema, ...GATES].flatMap(
  ({ shape }) => Object.keys(shape),
);

export function readChecks(file: InputFile): CheckFile {
  // Any other key at the top may be there to hold anchors.
  const {
    upstream: target,
    upstreamTimeout: limit,
    ...top
  } = Object.fromEntries(
    Object.entries(file.parse(mapping)).filter(
      ([key]) => KEYS.includes(key) || isListKey(key) || !file.hasAnchor([key]),
    ),
  );
  const { upstream, upstreamTimeout } = file.parse(upstreamSchema, [], {
    upstream: target,
    upstreamTimeout: limit,
  });
  const checks = readList(file, top, upstream !== undefined);
  if (upstream && !checks.some(({ kind }) => kind === "client")) {
    const message =
      'It is for checks of a client, and there is none. To check the server itself, give it as "server".';
    throw file.error([{ path: ["upstream"], message }]);
  }
  return { checks, upstream: upstream && inFolderOf(file, upstream), upstreamTimeout };
}

const isListKey = (key: string) => /^checks?$/i.test(key);

function readList(file: InputFile, top: Record<string, unknown>, hasUpstream: boolean): Check[] {
  if (!Object.keys(top).some(isListKey)) return [readCheck(file, [], top, {}, hasUpstream)];
  const { checks, ...shared } = file.parse(listSchema, [], top);
  return checks.map((check, index) =>
    readCheck(file, ["checks", index], check, shared, hasUpstream),
  );
}

function readCheck(
  file: InputFile,
  at: Path,
  own: Record<string, unknown>,
  { client, server, timeout, tools }: Omit<z.output<typeof listSchema>, "checks">,
  hasUpstream: boolean,
): Check {
  const has = (...keys: string[]) => keys.some((key) => key in own);
  if (has("upstream")) {
    const message = "A file has one upstream. Move it to the top.";
    throw file.error([{ path: [...at, "upstream"], message }]);
  }
  if (has("gate", "steps")) {
    const name = file.parse(gateName, [...at, "gate"], own.gate ?? "scenario");
    const gate = file.parse(gateSchema, at, { server, timeout, ...own, gate: name });
    return { ...gate, server: inFolderOf(file, gate.server), kind: "gate", at };
  }
  const isServerCheck =
    !has("scenario", "script", "client", "prompt") &&
    (has("server", "tool", "expected_http_status") || server !== undefined);
  if (isServerCheck) {
    const check = file.parse(serverCheckSchema, at, { server, timeout, ...own });
    return { ...check, server: inFolderOf(file, check.server), at };
  }
  const healthy = hasUpstream && !has("script") && { scenario: "baseline" };
  return {
    ...file.parse(clientCheckSchema, at, { client, timeout, tools, ...healthy, ...own }),
    at,
  };
}

const inFolderOf = <T extends ServerTarget>({ name }: InputFile, target: T): T =>
  "cwd" in target && target.cwd ? { ...target, cwd: resolve(dirname(name), target.cwd) } : target;
