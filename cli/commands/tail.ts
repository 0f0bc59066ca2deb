import { isDeepStrictEqual } from "node:util";
import { mistakeOf, mistakeSpec } from "../../core/mistakes.ts";
import type { Observation } from "../../worker/types.ts";
import { liveRecord } from "../live-record.ts";
import { wholeNumber } from "../options.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { inertLine, note, print, printJson, printUnmasked } from "../terminal.ts";

/** Most requests settle sooner than this, and get one line, not two. */
const SHOW_PENDING_AFTER_MS = 300;
const LINES_REMEMBERED = 2000;

interface Options extends TargetOptions {
  run?: string;
  lines: number;
  json?: boolean;
}

export const tail = serverCommand("tail")
  .description("follow the record as it is written")
  .option("--run <id>", 'only this run, which may be "current"')
  .option("-n, --lines <n>", "how many earlier rows to show first", wholeNumber(0, 1000), 10)
  .option("--json", "print each row as a line of JSON")
  .action((options: Options) =>
    withServer(options, "local", async ({ api, started }) => {
      const run = options.run === undefined ? undefined : (await api.run(options.run)).id;
      if (started) {
        const { link } = await api.me();
        printUnmasked(`No server was running, so one was started: ${link}`, process.stderr);
      }
      note(`Following the record of ${api.address.url}. Stop with Ctrl-C.`);
      const show = options.json ? printer((row) => row, printJson) : printer(format, print);
      for await (const row of liveRecord(api, { backlog: options.lines, run })) show(row);
    }),
  );

/** Prints a row when it settles or has been pending for a while, and never the same line twice. */
function printer<Line>(toLine: (row: Observation) => Line, write: (line: Line) => void) {
  const waiting = new Map<string, NodeJS.Timeout>();
  const printed = new Map<string, Line>();
  const printOnce = (row: Observation) => {
    waiting.delete(row.id);
    const line = toLine(row);
    if (!isDeepStrictEqual(printed.get(row.id), line)) write(line);
    printed.set(row.id, line);
    const [oldest = ""] = printed.keys();
    if (printed.size > LINES_REMEMBERED) printed.delete(oldest);
  };
  return (row: Observation) => {
    clearTimeout(waiting.get(row.id));
    if (row.outcome !== "pending") printOnce(row);
    else waiting.set(row.id, setTimeout(printOnce, SHOW_PENDING_AFTER_MS, row));
  };
}

const format = (row: Observation) =>
  [
    summarize(row),
    ...row.mistakes.map(
      (code) =>
        `          mistake: it ${mistakeOf(code)?.title ?? code}. ${mistakeSpec(code, row.revision)}`,
    ),
  ].join("\n");

const summarize = (row: Observation) =>
  inertLine(
    [
      new Date(row.at).toLocaleTimeString("en-GB"),
      row.scenario.padEnd(28),
      (row.method ?? row.httpMethod).padEnd(25),
      row.status ?? "---",
      row.outcome.padEnd(14),
      (row.durationMs === null ? "" : `${row.durationMs} ms`).padStart(8),
      row.faults.length > 0 && `fault: ${row.faults.join(", ")}`,
      row.cancelled && "cancelled",
      row.retryGapMs !== null && `retry after ${row.retryGapMs} ms`,
      row.name,
      row.caller,
    ]
      .filter(Boolean)
      .join("  "),
  );
