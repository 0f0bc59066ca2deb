import * as z from "zod";
import { CATEGORIES, OUTCOMES, PHASES } from "../../core/observation.ts";
import { show } from "../../core/validate.ts";

const DATE = /^\d{4}-\d\d-\d\d$/;
const isoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

/** A date alone stands for its whole day, and a time with no zone is in UTC. */
const instant = (timeOfDay: string) =>
  z
    .string()
    // An unescaped "+" in a query string arrives as a space.
    .transform((text) => text.replace(/ (\d\d:\d\d)$/, "+$1"))
    .refine((text) => isoTime.safeParse(text).success, {
      error: ({ input }) =>
        `Got ${show(input)}. Give a date or time such as 2026-07-28 or 2026-07-28T09:30:00Z.`,
    })
    .transform((text) => {
      const time = DATE.test(text) ? `${text}T${timeOfDay}` : text;
      return Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`);
    });

export const filterSchema = z.strictObject({
  run: z.string().max(256).optional().describe('The id of a run, or "current".'),
  from: instant("00:00:00").optional().describe("An ISO 8601 date or time, included."),
  to: instant("23:59:59.999").optional().describe("An ISO 8601 date or time, included."),
  category: z.enum(CATEGORIES).optional(),
  phase: z.enum(PHASES).optional(),
  caller: z
    .string()
    .max(256)
    .optional()
    .describe("The whole caller, or its name without the version."),
  method: z.string().max(256).optional(),
  outcome: z.enum(OUTCOMES).optional(),
});

export type Filter = z.output<typeof filterSchema>;
