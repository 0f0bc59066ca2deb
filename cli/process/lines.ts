import type { Readable } from "node:stream";

/** Room for a client that prints the largest result that an exchange can carry. */
export const MAX_CHARACTERS = 40 * 1024 * 1024;

/**
 * Drains a stream, and passes on each line that is not blank. A line stops growing at
 * `MAX_CHARACTERS`. Gives a function that passes on a last line that has no newline yet.
 */
export function watchLines(stream: Readable | null, onLine: (line: string) => void): () => void {
  let unfinished = "";
  const finish = () => {
    const line = unfinished.trim();
    unfinished = "";
    if (line) onLine(line);
  };
  stream?.setEncoding("utf8").on("data", (chunk: string) => {
    const [rest = "", ...lines] = chunk.split("\n");
    if (unfinished.length < MAX_CHARACTERS) unfinished += rest;
    for (const line of lines) {
      finish();
      unfinished = line;
    }
  });
  return finish;
}
