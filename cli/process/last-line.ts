import type { Readable } from "node:stream";

/** Room for a client that prints the largest result that an exchange can carry. */
const MAX_CHARACTERS = 40 * 1024 * 1024;

/** Drains a stream. Gives a function that tells the last line so far that was not blank. */
export function watchLastLine(stream: Readable | null): () => string {
  let finished = "";
  let unfinished = "";
  stream?.setEncoding("utf8").on("data", (chunk: string) => {
    const [rest = "", ...lines] = chunk.split("\n");
    if (unfinished.length < MAX_CHARACTERS) unfinished += rest;
    for (const line of lines) {
      finished = unfinished.trim() || finished;
      unfinished = line;
    }
  });
  return () => unfinished.trim() || finished;
}
