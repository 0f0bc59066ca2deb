import { inertLine, note } from "./terminal.ts";

/** Often enough for a CI job to be seen alive, and seldom enough to leave the report in sight. */
const LOG_EVERY_MS = 15_000;

/** Says on stderr what is being done. On a terminal that is one line, which is rewritten. */
export function startStatus() {
  const { stderr } = process;
  let latest = "";
  const timer = stderr.isTTY
    ? undefined
    : setInterval(() => note(inertLine(latest)), LOG_EVERY_MS).unref();
  const show = (text: string) => {
    latest = text;
    if (!stderr.isTTY) return;
    stderr.clearLine(0);
    stderr.write(`${inertLine(text).slice(0, (stderr.columns || 80) - 1)}\r`);
  };
  return {
    show,
    end() {
      clearInterval(timer);
      show("");
    },
  };
}
