import * as z from "zod";
import { byteSize, DAY_MS, limits } from "../../core/limits.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import { ERAS } from "../../core/revisions.ts";
import {
  EXPECTATION_NAMES,
  EXPECTATIONS,
  type ExpectationName,
} from "../../findings/expectations/index.ts";
import { effectSchema } from "./effects/index.ts";
import { jsonPointer, longText, occurrence, shortText, times } from "./fields.ts";
import { setupSchema } from "./setup.ts";

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** The script keeps a number's digits, while a match compares plain numbers. */
const wantedValue = z.preprocess<unknown, typeof scalar, z.input<typeof scalar>>(
  withPlainNumbers,
  scalar,
);

const whenSchema = z.strictObject({
  method: shortText
    .default("*")
    .describe(
      "A JSON-RPC method, an OAuth endpoint, stdio/start, or one of * (any POST), request, notification, open, listen and resume.",
    ),
  name: z.string().min(1).max(1024).optional().describe("The tool, prompt or resource URI."),
  era: z.enum(ERAS).optional(),
  params: z
    .record(jsonPointer, wantedValue)
    .optional()
    .describe("Values that the request's params must have. null matches an absent one."),
  moved: z.boolean().optional().describe("Whether the request came to {{url}}/moved."),
  auth: z
    .enum(["missing", "expired"])
    .optional()
    .describe("OAuth turns the request away with 401: it has no token, or one that is not good."),
  afterFault: z.boolean().optional().describe("Whether any rule fired for an earlier request."),
  lacksScope: shortText.optional().describe("The request's access token does not have this scope."),
  followUps: z.boolean().default(false).describe("Match later legs of a round trip too."),
  nth: occurrence.default(1),
  times: times.default(1).describe("How many matches it fires for. With forMs, how many windows."),
  forMs: z.int().min(1).max(DAY_MS).optional(),
  chance: z.number().min(0).max(1).optional(),
  seed: z.int().default(1),
});

const ruleSchema = z.strictObject({
  when: whenSchema,
  do: z.array(effectSchema).min(1).max(limits.effectsPerRule),
});

const expectationSchema = z
  .strictObject({
    rule: z.enum(EXPECTATION_NAMES),
    value: longText.optional().describe("The text, tool or method that it speaks of."),
    about: shortText.optional().describe("What the client meets, for the finding's title."),
    remedy: longText.optional().describe("The finding's advice, in place of the usual one."),
  })
  .superRefine(({ rule, value }, context) => {
    const meaning = EXPECTATIONS[rule].value;
    if (!meaning || value !== undefined) return;
    const message = `${rule} needs a value: ${meaning}. Write {"rule": "${rule}", "value": "…"}.`;
    context.addIssue({ code: "custom", message });
  });

/** A name is short for an object that has only that. */
const expectsSchema = z.array(
  z.preprocess(
    (given: ExpectationName | z.input<typeof expectationSchema>) =>
      typeof given === "string" ? { rule: given } : given,
    expectationSchema,
  ),
);

export const scriptSchema = z
  .strictObject({
    server: setupSchema.prefault({}),
    rules: z.array(ruleSchema).max(limits.rules).default([]),
    expects: expectsSchema
      .max(limits.rules)
      .optional()
      .describe('What a sweep holds a client to, such as ["accepts"].'),
  })
  .describe(
    `How the healthy server is set up, and the rules that alter it. At most ${byteSize(limits.scriptBytes)}, beside ${byteSize(limits.toolsBytes)} of tools.`,
  );

/** A script as it is written and stored, with its defaults left out. */
export type Script = z.input<typeof scriptSchema>;
export type Rule = z.input<typeof ruleSchema>;
export type When = z.output<typeof whenSchema>;

/** A script as a run holds it, with the scenario that it came from. */
export interface Arming {
  scenario: string;
  params: Record<string, unknown>;
  script: Script;
}
