import * as z from "zod";
import { figure, limits } from "../../core/limits.ts";
import { show } from "../../core/validate.ts";

/** Schemas that scripts and scenario parameters have in common. */

export const milliseconds = z.int().min(0).max(limits.exchangeMs);
export const httpStatus = z.int().min(200).max(599);
export const jsonObject = z.record(z.string(), z.unknown());
export const shortText = z.string().min(1).max(256);
export const longText = z.string().max(2000);

export const countOrAlways = (max: number) =>
  z
    .union([z.int().min(1).max(max), z.literal("always")])
    .meta({ expects: `a whole number from 1 to ${figure(max)}, or "always"` });

export const occurrence = z.int().min(1).max(1_000_000);
export const times = countOrAlways(1_000_000);

export const jsonPointer = z
  .string()
  .max(256)
  .regex(/^(\/([^~/]|~[01])*)*$/, {
    error: ({ input }) => `Got ${show(input)}. Give a JSON pointer, such as "/result/isError".`,
  });

/** The SDK keeps tools in a plain object, where a name such as "constructor" is taken. */
export const toolName = z
  .string()
  .min(1)
  .max(1024)
  .refine((name) => !(name in Object.prototype), {
    error: ({ input }) => `The name ${show(input)} is reserved. Choose another.`,
  });

/** Where in an exchange an effect strikes, in the order that they come. */
export const point = z
  .enum(["start", "ran", "headers", "response", "body", "tail", "end"])
  .describe(
    "start: before the tool runs. ran: after it, before the headers. headers: after them. response: after any other messages. body: halfway through the response. tail: just before its end. end: after it, before its stream closes.",
  );

export type Point = z.infer<typeof point>;

/** Whether a point comes once the headers have gone. */
export const isInBody = (at: Point) => at !== "start" && at !== "ran";
