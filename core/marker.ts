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

/**
 * What a tool's description ends with in a run that has markers. It tells the tool from another
 * server's, whatever a client renames it to. The hash is FNV-1a.
 */
export function toolMarker(runId: string, name: string): string {
  const hash = [...`${runId} ${name}`].reduce(
    (sum, character) => Math.imul(sum ^ (character.codePointAt(0) ?? 0), 0x01000193),
    0x811c9dc5,
  );
  return `[${(hash >>> 0).toString(16).padStart(8, "0")}]`;
}
