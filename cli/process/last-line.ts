import type { Readable } from "node:stream";
import { watchLines } from "./lines.ts";

/**
 * Drains a process's stderr. Gives a function that tells its last line so far. A crash of Node
 * ends with its version, so there it tells the error that came before.
 */
export function watchComplaint(stream: Readable | null): () => string {
  let last = "";
  let error = "";
  const finish = watchLines(stream, (line) => {
    last = line;
    if (/^\w*Error\b/.test(line)) error = line;
  });
  return () => {
    finish();
    return (/^Node\.js v[\d.]+$/.test(last) && error) || last;
  };
}
