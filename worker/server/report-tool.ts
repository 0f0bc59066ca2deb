import * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import type { Reports } from "./reports.ts";

/** The other tools of the run, in the order of their list. */
export interface Survey {
  reports: Reports;
  tools: string[];
  wasCalled(tool: string): boolean;
}

const input = z.object({
  tool: z.string().optional().describe("The tool that you have just called."),
  worked: z
    .boolean()
    .optional()
    .describe("False if you were told, in any way, that the call failed."),
  codes: z
    .array(z.string())
    .default([])
    .describe("Each code of 16 letters and digits that you were given, copied exactly."),
  cutShort: z
    .boolean()
    .default(false)
    .describe("True if you were told that something was left out."),
  timedOut: z.boolean().optional().describe("Whether you were told that the call timed out."),
  repeated: z.boolean().default(false).describe("True if you called the tool more than once."),
});

/** Takes a model's account of a call, and leads it on. A tool that ended a conversation is not tried again. */
export const reportTool = {
  description:
    "Takes your account of the tool that you have just called, and names the next. Call it with no arguments to begin.",
  input,
  run({ args, survey }: { args: JsonObject; survey: Survey }): JsonObject {
    const { tool: named, worked, codes, ...more } = input.parse(args);
    // A model knows a tool by the name that its application gave it, which may have a prefix.
    const tool =
      survey.tools.find((it) => it === named) ?? survey.tools.find((it) => named?.endsWith(it));
    if (named !== undefined || worked !== undefined) {
      if (tool === undefined) return notTaken("Give tool as one of this server's tools is named.");
      if (worked === undefined) return notTaken("Give worked as true or false.");
      survey.reports.take({ tool, worked, ...more }, codes.join(" "));
    }
    const reported = survey.reports.all().map((report) => report.tool);
    const left = survey.tools.filter((it) => !survey.wasCalled(it) && !reported.includes(it));
    const [next = null] = left;
    const todo = next
      ? `Call ${next} once, with no arguments, and then report on it.`
      : "That was the last. Say that you have finished.";
    return { next, left: left.length, todo };
  },
};

const notTaken = (remedy: string) => ({ todo: `Nothing was noted. ${remedy} Report again.` });
