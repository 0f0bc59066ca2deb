import * as z from "zod";

/** A random word at the end of one part of a tool's answer, by which its arrival can be seen. */
export const markerSchema = z.object({
  part: z.enum([
    "text",
    "image",
    "audio",
    "resource_link",
    "resource",
    "blob",
    "structured",
    "error",
  ]),
  word: z.string(),
});

export type Marker = z.infer<typeof markerSchema>;
