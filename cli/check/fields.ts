/** The fields that several kinds of check share. The names in snake case are MCP Verdict's. */

import * as z from "zod";
import { describeError } from "../errors.ts";
import { flag, unquote, whole } from "../files/scalars.ts";
import { httpUrl, MAX_CONCURRENCY, MAX_REPEAT, MAX_SECONDS } from "../options.ts";
import { parseTarget } from "../servers/target.ts";

/** YAML reads `name: 404` as a number. */
export const text = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string(),
);
export const label = text.pipe(z.string().min(1));
export const mapping = z.record(z.string(), z.unknown());
export const command = z
  .array(z.string(), { error: "Give a list of words, such as [node, main.js]." })
  .min(1);

const number = (error: string, max: number, read = unquote) =>
  z.preprocess(read, z.number({ error }).positive().max(max));

export const seconds = number(`Give seconds above 0, and at most ${MAX_SECONDS}.`, MAX_SECONDS);

const fromPercent = (value: unknown) =>
  typeof value === "string" && /^[\d.]+ ?%$/.test(value)
    ? Number(`${Number.parseFloat(value)}e-2`)
    : unquote(value);

const variable = z.string().min(1).nullish();

const serverSchema = z.discriminatedUnion(
  "transport",
  [
    z.strictObject({
      transport: z.literal("stdio").optional(),
      command,
      env: z.record(z.string(), z.string({ error: "Give a text." })).optional(),
      cwd: label.optional(),
    }),
    z.strictObject({
      transport: z.literal("streamable_http"),
      url: z.string().refine(httpUrl, "Give an http or https URL, with no user name or password."),
      auth_env: variable,
      headers_env: variable,
    }),
  ],
  { error: 'Give a "command", or "transport: streamable_http" and a "url".' },
);

/** A text is read as on the command line, and a URL says which transport is meant. */
export const serverField = z.preprocess((given, context) => {
  try {
    const value = typeof given === "string" ? parseTarget(given) : given;
    return "url" in Object(value) ? { transport: "streamable_http", ...Object(value) } : value;
  } catch (error) {
    context.addIssue({ code: "custom", message: describeError(error) });
    return z.NEVER;
  }
}, serverSchema);

export const toolField = z.strictObject({ name: label, arguments: mapping.nullish() });

export type NamedTool = z.output<typeof toolField>;

/** Of a server. `listed: false` says that the server is not to list it. */
export const calledTool = toolField.extend({ listed: flag.optional() });

/** An outcome, or a list of them, is short for a mapping that has only that. */
export const orOutcome = <T extends z.ZodType>(schema: T) =>
  z.preprocess(
    (value) => (typeof value === "string" || Array.isArray(value) ? { outcome: value } : value),
    schema,
  );

export const everyCheck = {
  name: label.optional(),
  description: z.string().nullish(),
  timeout: seconds.nullish(),
  bar: z
    .strictObject({
      passRate: number('Give a share above 0, such as 0.95, "95%" or 1.', 1, fromPercent).default(
        1,
      ),
      p99Ms: number("Give milliseconds above 0.", MAX_SECONDS * 1000).optional(),
    })
    .prefault({}),
};

export const repeats = (repeat = 1, concurrency = 1) => ({
  repeat: whole(1, MAX_REPEAT).default(repeat),
  concurrency: whole(1, MAX_CONCURRENCY).default(concurrency),
});
