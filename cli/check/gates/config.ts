/** The shapes of the checks that hold a server to a gate, or to steps. */

import * as z from "zod";
import { describeError } from "../../errors.ts";
import { oneOrMore, unquote, whole } from "../../files/scalars.ts";
import { CALL_OUTCOMES, REVISIONS } from "../../reference/client.ts";
import {
  calledTool,
  everyCheck,
  label,
  orOutcome,
  repeats,
  seconds,
  serverField,
  text,
  toolField,
} from "../fields.ts";

const pattern = label.transform((source, context) => {
  try {
    return new RegExp(source);
  } catch (error) {
    context.addIssue({ code: "custom", message: `${describeError(error)}. Fix the pattern.` });
    return z.NEVER;
  }
});

const textWanted = z.preprocess(
  (value) => (typeof value === "object" ? value : { equals: value }),
  z
    .strictObject({
      equals: text.optional(),
      contains: label.optional(),
      matches: pattern.optional(),
    })
    .refine((value) => Object.keys(value).length > 0, "Give equals, contains or matches."),
);

const expectedOfStep = orOutcome(
  z.strictObject({
    outcome: oneOrMore(z.enum(CALL_OUTCOMES)).optional(),
    text: textWanted.optional(),
    structured: z.unknown().optional(),
    errorCode: z.preprocess(unquote, z.int({ error: "Give a code, such as -32602." })).optional(),
  }),
);

const stepSchema = z
  .strictObject({
    tool: calledTool.optional(),
    resource: label.optional(),
    prompt: z
      .strictObject({ name: label, arguments: z.record(z.string(), text).nullish() })
      .optional(),
    expected: expectedOfStep.optional(),
  })
  .refine(
    ({ tool, resource, prompt }) => [tool, resource, prompt].filter(Boolean).length === 1,
    "Give one of tool, resource and prompt.",
  );

const steps = z.array(stepSchema).min(1);
const protocol = z.enum(REVISIONS).optional();
const protocols = oneOrMore(z.enum(REVISIONS)).optional();
/** Left out, a gate calls the tools that are marked as safe. An empty list allows no call at all. */
const tools = z
  .array(z.preprocess((value) => (typeof value === "object" ? value : { name: value }), toolField))
  .optional();

/** After this many seconds of calls, a gate starts no more. */
const budget = seconds.default(60);

const gate = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ ...everyCheck, server: serverField, gate: z.literal(name), ...shape });

export const GATES = [
  gate("smoke", { protocol: protocols, repeat: repeats().repeat }),
  gate("conformance", { protocol: protocols, tools, budget }),
  gate("scenario", { protocol, steps, ...repeats() }),
  gate("load", { protocol, steps, failure: stepSchema.optional(), ...repeats(200, 8) }),
  gate("adversarial", { protocol, tools, budget, seed: whole(0).default(1) }),
] as const;

export const gateSchema = z.discriminatedUnion("gate", GATES);

/** A slip in this would be told as one of the whole check. */
export const gateName = z.enum(GATES.map(({ shape }) => shape.gate.value));

export type Gate = z.output<typeof gateSchema>;
export type GateOf<Name> = Extract<Gate, { gate: Name }>;
export type Step = z.output<typeof stepSchema>;
