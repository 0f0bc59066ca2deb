/** Reads a driver's lines. driver/protocol.ts gives their meaning. */

import * as z from "zod";
import { isObject } from "../../../core/json.ts";
import { parseKeepingDigits } from "../../../core/numbers.ts";
import { OPTIONAL_MEMBERS } from "../../../driver/client.ts";
import { PROTOCOL } from "../../../driver/protocol.ts";
import { OWN_WORK } from "../../../findings/from/driver.ts";
import { UserError } from "../../errors.ts";
import { MAX_REQUEST_TIMEOUT_S } from "../../options.ts";
import { jsonOrText } from "../../params.ts";
import { mask } from "../../secrets/mask.ts";

const KINDS = ["driver", "answer", "question", "crash"];
/** A client's own output may stand before a driver's line, with no newline between them. */
const OWN_LINE = new RegExp(`\\{\\s*"misfire"\\s*:\\s*"(${KINDS.join("|")})"`);

const QUOTED_CHARACTERS = 80;

/** Many languages write null for a field that is absent. */
const optional = <T>(schema: z.ZodType<T>) =>
  schema.nullish().transform((value) => value ?? undefined);

const canSchema = optional(z.array(z.enum([...OPTIONAL_MEMBERS, "ping", "reset"])));

const helloSchema = z.strictObject({
  misfire: z.literal("driver"),
  protocol: z.literal(PROTOCOL),
  library: optional(z.object({ name: z.string(), version: optional(z.string()) })),
  can: canSchema,
  timeoutMs: optional(
    z
      .int()
      .min(1000)
      .max(MAX_REQUEST_TIMEOUT_S * 1000),
  ),
  own: optional(z.array(z.enum(OWN_WORK))),
});

const answerSchema = z.object({
  misfire: z.literal("answer"),
  id: z.int(),
  result: z.unknown().optional(),
  isError: optional(z.boolean()),
  error: optional(z.string()),
  message: optional(z.string()),
});

const questionSchema = z
  .object({
    misfire: z.literal("question"),
    id: z.int(),
    form: optional(z.looseObject({})),
    browse: optional(z.string()),
  })
  .refine(({ form, browse }) => !form !== (browse === undefined), 'Give "form" or "browse"');

const lineSchema = z.discriminatedUnion("misfire", [
  helloSchema,
  answerSchema,
  questionSchema,
  z.object({ misfire: z.literal("crash"), error: z.string() }),
]);

export type Hello = Partial<z.output<typeof helloSchema>>;
export type Answer = z.output<typeof answerSchema>;
export type Question = z.output<typeof questionSchema>;
type Line = z.output<typeof lineSchema> | UserError | undefined;

export const oldProtocol = (): UserError =>
  new UserError(
    "This driver follows MISFIRE_PLAN, which Misfire no longer sets. In JavaScript, update mcp-misfire where the driver imports it. In Python, copy misfire_driver.py from the package again. In another language, answer the commands in docs/drivers.md.",
  );

export const badLine = (cause: string): UserError =>
  new UserError(`A line of the driver ${cause}. docs/drivers.md gives the format.`);

/** Undefined for a line that is not the driver's. A line that is wrong gives its error. */
export function readLine(text: string, hide: (text: string) => string = String): Line {
  const line = parse(hide(text));
  // The URL of a sign-in holds the run's secret. No report has a question, so it can stay whole.
  return line instanceof UserError || line?.misfire !== "question" ? line : parse(text);
}

function parse(line: string): Line {
  if (!line.includes('"misfire"')) return undefined;
  const start = line.search(OWN_LINE);
  const value = jsonOrText(line.slice(Math.max(0, start)), parseKeepingDigits);
  const { misfire, protocol } = Object(value);
  if (start === -1 && !KINDS.includes(misfire)) return undefined;
  if (misfire === "driver" && protocol === undefined) return oldProtocol();

  const { data, error } = lineSchema.safeParse(value);
  if (data) return data;
  if (typeof value !== "object")
    return badLine(
      `is not one whole JSON object. It ends with: ${mask(line).slice(-QUOTED_CHARACTERS)}. Write each line and its newline at once, so that no other thread prints between them`,
    );
  const [{ path = [], message = "" } = {}] = error.issues;
  return badLine(
    path.length > 0
      ? `has no valid "${String(path[0])}" (${message})`
      : `is not valid (${message})`,
  );
}

/** The items, or the list's whole result. Go writes null for no items. */
const listOf = (key: string): [z.ZodType, string] => [
  z.preprocess(
    (result) => (isObject(result) && key in result ? (result[key] ?? []) : result),
    z.array(z.unknown()),
  ),
  "has a result that is not an array",
];

/** The commands whose result Misfire reads. */
const RESULTS: Record<string, [z.ZodType, string]> = {
  open: [
    z.object({ can: canSchema }).nullish(),
    'has a result that is not {"can": […]}, with optional commands',
  ],
  list: listOf("tools"),
  listResources: listOf("resources"),
  listPrompts: listOf("prompts"),
};

/** The answer with its result in the one form that the runner knows, or what is wrong with it. */
export function readAnswer(answer: Answer, command: string): Answer | UserError {
  const [schema, cause] = RESULTS[command] ?? [];
  if (answer.error !== undefined || !schema) return answer;
  const { success, data: result } = schema.safeParse(answer.result);
  return success ? { ...answer, result } : badLine(`answers "${command}", and ${cause}`);
}
