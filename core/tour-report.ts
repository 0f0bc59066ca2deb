import * as z from "zod";
import { markerSchema } from "./marker.ts";

/** What is kept of a model's account of one tool. */
export const reportSchema = z.object({
  tool: z.string(),
  worked: z.boolean(),
  cutShort: z.boolean().describe("The model was told that part of the result was left out."),
  timedOut: z.boolean().optional().describe("The model was told so. Absent if it did not say."),
  repeated: z.boolean().describe("The model itself called the tool more than once."),
  markers: z.array(markerSchema.extend({ seen: z.boolean() })),
});

export type Report = z.infer<typeof reportSchema>;
