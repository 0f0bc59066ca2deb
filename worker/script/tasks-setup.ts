import * as z from "zod";
import { DAY_MS, MINUTE_MS } from "../../core/limits.ts";
import { longText } from "./fields.ts";
import { plainQuestions } from "./question.ts";

const duration = z.int().min(0).max(DAY_MS);

export const tasksSetupSchema = z
  .strictObject({
    workMs: z
      .union([duration, z.literal("forever")])
      .meta({ expects: 'milliseconds up to a day, or "forever"' })
      .default(1000)
      .describe("How long a task works, once its questions have their answers."),
    pollIntervalMs: duration.default(250),
    ttlMs: duration
      .default(60 * MINUTE_MS)
      .describe("How long after its creation a task is forgotten, whether or not it has ended."),
    questions: plainQuestions.default([]).describe("What a task asks before it works."),
    error: z
      .strictObject({ code: z.int().default(-32603), message: longText })
      .optional()
      .describe("Each task fails with this."),
  })
  .describe("The calls of a client that asks for tasks become tasks.");

export type TasksSetup = z.output<typeof tasksSetupSchema>;
