import type { Readable } from "node:stream";
import { watchLines } from "./lines.ts";

/** What a runtime prints after the line that names the trouble. */
const TRAILER =
  /^(Node\.js v[\d.]+|\^+|[}\]],?|at .*|\(Use `node .*|note: run with .*|exit status \d+)$/;
const HEADLINE = /^(?:[\w.]*(?:Error|Exception|Warning)\b|panic:|thread .* panicked)/;

/**
 * Drains a process's stderr. Gives a function that tells the line that says most so far: the last,
 * or else the error that the last lines only locate.
 */
export function watchComplaint(stream: Readable | null): () => string {
  let last = "";
  let headline = "";
  const finish = watchLines(stream, (line) => {
    last = line;
    if (HEADLINE.test(line)) headline = line;
  });
  return () => {
    finish();
    return (TRAILER.test(last) && headline) || last;
  };
}
