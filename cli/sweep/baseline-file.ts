/** A baseline on disk: a line for each case, with no times, paths or random values. */

import * as z from "zod";
import { STATUSES, TRANSPORTS, type Transport } from "../../core/codes.ts";
import type { InputFile } from "../files/input-file.ts";
import { flag, whole } from "../files/scalars.ts";
import { mask } from "../secrets/mask.ts";

const FORMAT = 3;

/** What a client did, with each value that any attempt had. Nothing here depends on timing. */
const conductSchema = z.strictObject({
  reached: z.array(flag),
  exit: z.array(whole(0).nullable()),
  outcome: z.array(z.string().nullable()),
  executions: z.array(whole(0)),
  ignoredRetryAfter: z.array(flag),
});

const lineSchema = z.strictObject({
  /** Absent, with `findings`, from a case that was last swept before there were findings. */
  status: z.enum(STATUSES).optional(),
  /** Their causes. */
  findings: z.array(z.string()).optional(),
  conduct: conductSchema.optional(),
});

export type Conduct = z.output<typeof conductSchema>;
export type Line = z.output<typeof lineSchema>;

export const transportSchema = z.enum(TRANSPORTS).default("http");

const fileSchema = z.strictObject({
  baseline: whole(FORMAT).refine(
    (format) => format === FORMAT,
    "A later Misfire wrote this file. Update Misfire, or delete the file and write it again.",
  ),
  transport: transportSchema,
  cases: z.record(z.string(), lineSchema),
});

/** A whole report may have `baseline` too, but its cases are a list. */
export const isShortForm = ({ value }: InputFile): boolean =>
  "baseline" in Object(value) && !Array.isArray(Object(value).cases);

export const readShortForm = (file: InputFile): z.output<typeof fileSchema> =>
  file.parse(fileSchema);

export const attemptSchema = z.object({
  reached: flag,
  client: z.object({ exit: whole(0).nullable(), outcome: z.string().nullable().default(null) }),
  facts: z.object({ executions: whole(0), honouredRetryAfter: flag.nullable().default(null) }),
});

export function conductOf(attempts: z.output<typeof attemptSchema>[]): Conduct {
  const each = <T>(read: (attempt: (typeof attempts)[number]) => T) =>
    [...new Set(attempts.map(read))].sort();
  return {
    reached: each(({ reached }) => reached),
    exit: each(({ client }) => client.exit),
    outcome: each(({ client }) => client.outcome && mask(client.outcome)),
    executions: each(({ facts }) => facts.executions),
    ignoredRetryAfter: each(({ facts }) => facts.honouredRetryAfter === false),
  };
}

/** A verdict says all that matters of a case. Only where there is none does the conduct stand in. */
function shortened({ status, findings = [], conduct }: Line): Line {
  const hasVerdict = status === "clean" || status === "findings" || status === "inapplicable";
  return {
    status,
    ...(findings.length > 0 && { findings: findings.toSorted() }),
    ...(!hasVerdict && { conduct }),
  };
}

export function renderShortForm(transport: Transport, lines: Map<string, Line>): string {
  const cases = [...lines]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, line]) => `    ${JSON.stringify(id)}: ${JSON.stringify(shortened(line))}`);
  return `{\n  "baseline": ${FORMAT},\n  "transport": "${transport}",\n  "cases": {\n${cases.join(",\n")}\n  }\n}\n`;
}
