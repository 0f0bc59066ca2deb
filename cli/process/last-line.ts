import type { Readable } from "node:stream";

/** Room for a client that prints the largest result that an exchange can carry. */
const MAX_CHARACTERS = 40 * 1024 * 1024;

/** Drains a stream. Gives a function that tells the last line so far that has `pattern`. */
export function watchLastLine(stream: Readable | null, pattern = /./s): () => string {
  let finished = "";
  let unfinished = "";
  const latest = () => (pattern.test(unfinished.trim()) ? unfinished.trim() : finished);
  stream?.setEncoding("utf8").on("data", (chunk: string) => {
    const [rest = "", ...lines] = chunk.split("\n");
    if (unfinished.length < MAX_CHARACTERS) unfinished += rest;
    for (const line of lines) {
      finished = latest();
      unfinished = line;
    }
  });
  return latest;
}

/** The same for stderr, where a crash of Node ends with its version, and the error comes before. */
export function watchComplaint(stream: Readable | null): () => string {
  const [last, error] = [watchLastLine(stream), watchLastLine(stream, /^\w*Error\b/)];
  return () => (/^Node\.js v[\d.]+$/.test(last()) && error()) || last();
}
