import { inertLine, note } from "../terminal.ts";

/** Often enough for a CI job to be seen alive, and seldom enough to leave the report in sight. */
const LOG_EVERY_MS = 15_000;

/** A counter on stderr, which rewrites its line on a terminal. */
export function startProgress(total: number) {
  const { stderr } = process;
  let done = 0;
  let loggedAt = Date.now();
  const rewrite = (line: string) => {
    stderr.clearLine(0);
    stderr.write(`${inertLine(line).slice(0, (stderr.columns || 80) - 1)}\r`);
  };
  if (stderr.isTTY) rewrite(`[0/${total}]`);
  return {
    advance(id: string) {
      const counter = `[${++done}/${total}] ${id}`;
      if (stderr.isTTY) return rewrite(counter);
      if (Date.now() - loggedAt < LOG_EVERY_MS) return;
      loggedAt = Date.now();
      note(inertLine(counter));
    },
    end() {
      if (stderr.isTTY) rewrite("");
    },
  };
}
