import { availableParallelism } from "node:os";
import { Option } from "commander";
import { readTools } from "../files/arming.ts";
import { asJson, reportFile } from "../files/text.ts";
import { collect, MAX_CONCURRENCY, MAX_REPEAT, seconds, wholeNumber } from "../options.ts";
import { compare, readBaseline } from "../sweep/baseline.ts";
import { selectCases } from "../sweep/cases.ts";
import { describeAttempt, describeCase, summarize } from "../sweep/describe.ts";
import { renderHtml } from "../sweep/html.ts";
import { type Attempt, runSweep } from "../sweep/run.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { inertLine, note, print, printTable, some } from "../terminal.ts";

interface Options extends TargetOptions {
  only?: string[];
  skip?: string[];
  timeout: number;
  concurrency: number;
  repeat: number;
  current?: boolean;
  tools?: string;
  json?: string;
  html?: string;
  baseline?: string;
}

export const sweep = serverCommand("sweep")
  .description("run your client once for each case, and report what it did")
  .usage("[options] -- <command...>")
  .argument("<command...>", "your client. {url} in it, and MCP_URL, are the URL of each run")
  .option("--only <glob>", 'run only these cases, such as "stream.*"', collect)
  .option("--skip <glob>", "leave these cases out", collect)
  .option("--timeout <seconds>", "when to kill the client", seconds, 20)
  .option(
    "--concurrency <n>",
    "how many clients run at once",
    wholeNumber(1, MAX_CONCURRENCY),
    // A client spends about half of its time waiting.
    Math.min(16, 2 * availableParallelism()),
  )
  .option("--repeat <n>", "attempts for each case", wholeNumber(1, MAX_REPEAT), 1)
  .addOption(
    new Option("--current", "one case at a time, on the account's one URL").conflicts(
      "concurrency",
    ),
  )
  .option("--tools <file>", "your own tools, in place of the default tool")
  .option("--json <file>", "write the results as JSON")
  .option("--html <file>", "write a self-contained report")
  .option("--baseline <file>", "exit 1 if behaviour differs from this earlier JSON")
  .action(async (command: string[], options: Options) => {
    const { concurrency, repeat, current = false } = options;
    const baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline);
    const writeJson = reportFile(options.json);
    const writeHtml = reportFile(options.html);

    const results = await withServer(options, current ? "running" : "private", async ({ api }) => {
      const cases = selectCases(await api.scenarios(), options);
      return runSweep(api, {
        cases,
        client: { command, timeoutMs: options.timeout * 1000 },
        tools: options.tools === undefined ? undefined : await readTools(api, options.tools),
        concurrency,
        repeat,
        current,
        onAttempt: progress(cases.length * repeat),
      });
    });

    const comparison = baseline && compare(baseline, results);
    writeJson?.(asJson({ cases: results }));
    writeHtml?.(renderHtml(results, comparison?.changes ?? []));

    printTable([
      ["CASE", "WHAT THE CLIENT DID", "WHAT A CORRECT CLIENT DOES"],
      ...results.map((result) => [result.id, describeCase(result), result.correctClient]),
    ]);
    print(`\n${summarize(results)}`);
    if (!comparison) return;
    const { changes, compared } = comparison;
    print(
      `\nCompared ${some(compared, "case")} with the baseline: ${some(changes.length, "change")}.`,
    );
    for (const change of changes) print(`  ${inertLine(change)}`);
    if (changes.length > 0) process.exitCode = 1;
  });

/** A counter that rewrites its line on a terminal, and a line for each attempt in a log. */
function progress(total: number) {
  const { stderr } = process;
  let done = 0;
  return (id: string, attempt: Attempt) => {
    const counter = `[${++done}/${total}] ${id}`;
    if (!stderr.isTTY) return note(inertLine(`${counter}: ${describeAttempt(attempt)}`));
    stderr.clearLine(0);
    stderr.write(done < total ? `${inertLine(counter)}\r` : "");
  };
}
