import { availableParallelism } from "node:os";
import { Option } from "commander";
import { SEVERITIES, type Severity, TRANSPORTS } from "../../findings/types.ts";
import { AGENT_NAMES } from "../agents/recipe.ts";
import { chooseSubject, type Subject } from "../agents/subject.ts";
import type { Api } from "../api.ts";
import { UserError } from "../errors.ts";
import { asJson, reportFile } from "../files/text.ts";
import { collect, MAX_CONCURRENCY, MAX_REPEAT, seconds, wholeNumber } from "../options.ts";
import { renderHtml } from "../report/html/page.ts";
import { renderJunit } from "../report/junit.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { buildReport, exitCodeOf, type Report } from "../report/model.ts";
import { printReport } from "../report/terminal.ts";
import { namesCommand } from "../stdio/command.ts";
import { Baseline } from "../sweep/baseline.ts";
import { runBeforeEach } from "../sweep/before-each.ts";
import { selectCases } from "../sweep/cases.ts";
import { startProgress } from "../sweep/progress.ts";
import { type RerunFlags, Reruns } from "../sweep/rerun.ts";
import { runSweep } from "../sweep/run.ts";
import { hideSecrets } from "../sweep/secrets.ts";
import { serverCommand, withServer } from "../target.ts";
import { note } from "../terminal.ts";
import { withTrials } from "../trials.ts";
import { withUpstreamFlags } from "../upstream/flags.ts";

const DEFAULT_TIMEOUT_S = 20;

interface Options extends RerunFlags {
  concurrency?: number;
  failOn?: Severity;
  baseline?: string;
  table?: boolean;
  json?: string;
  html?: string;
  markdown?: string;
  junit?: string;
}

export const sweep = withUpstreamFlags(serverCommand("sweep"))
  .description("run your client once for each case, and say what is wrong with it")
  .usage("[options] (--agent <name> | -- <command...>)")
  .argument("[command...]", "your client. {url} in it, and MCP_URL, are the URL of each run")
  .optionsGroup("Agents:")
  .option("--agent <name>", `${AGENT_NAMES.join(", ")}, or a recipe's file`)
  .option("--agent-bin <file>", "the agent's program, if it is not on PATH")
  .option("--model", "play the model for your command, at MODEL_URL. {model} in it does so too")
  .optionsGroup("Cases:")
  .option("--only <glob>", 'run only these cases, such as "stream.*"', collect)
  .option("--skip <glob>", "leave these cases out", collect)
  .option("--script <file>", "a case of your own, beside the catalog", collect)
  .option("--tools <file>", "your own tools, in place of the default tool")
  .option("--tool <name>", "which of them, or of an upstream's, the plan calls")
  .option("--arg <name=value>", "an argument of that call", collect)
  .optionsGroup("Running:")
  .addOption(
    new Option(
      "--transport <name>",
      "with stdio, {command} and MCP_COMMAND are the server to start",
    )
      .choices(TRANSPORTS)
      .default("http"),
  )
  .option(
    "--timeout <seconds>",
    `when to kill the client (default: ${DEFAULT_TIMEOUT_S}, and for a driver its plan's time too)`,
    seconds,
  )
  .option(
    "--concurrency <n>",
    "how many clients run at once (default: two for each core, or one agent)",
    wholeNumber(1, MAX_CONCURRENCY),
  )
  .option("--repeat <n>", "attempts for each case", wholeNumber(1, MAX_REPEAT), 1)
  .addOption(
    new Option("--current", "one case at a time, on the account's one URL").conflicts(
      "concurrency",
    ),
  )
  .option("--before-each <command>", "a shell command that resets a gateway before each attempt")
  .optionsGroup("Results:")
  .addOption(
    new Option("--fail-on <severity>", "exit 1 on a finding this severe or worse").choices(
      SEVERITIES,
    ),
  )
  .option(
    "--baseline <file>",
    "exit 1 on a change since this JSON; with --fail-on, on new findings",
  )
  .option("--table", "print a row for every case too")
  .option("--json <file>", "write the results as JSON")
  .option("--html <file>", "write a self-contained report")
  .option("--markdown <file>", "write a report for a job summary or a bug report")
  .option("--junit <file>", "write the results as JUnit XML")
  .optionsGroup("Options:")
  .action(async (command: string[], options: Options) => {
    const baseline =
      options.baseline === undefined
        ? undefined
        : new Baseline(options.baseline, options.transport);
    const files = [
      { write: reportFile(options.json), render: asJson },
      { write: reportFile(options.html), render: renderHtml },
      { write: reportFile(options.markdown), render: renderMarkdown },
      { write: reportFile(options.junit), render: renderJunit },
    ];
    if (options.transport !== "stdio" && namesCommand(command))
      throw new UserError("{command} is a server on stdio. Add --transport stdio.");
    if (options.current && options.upstream !== undefined)
      throw new UserError(
        '--current uses the running server. Start that with "misfire serve --upstream TARGET", and leave the flag out here.',
      );
    const subject = await chooseSubject(command, options);
    const report = await withServer(options, options.current ? "running" : "private", ({ api }) =>
      sweepAndReport(api, command, options, baseline, subject),
    );

    for (const { write, render } of files) write?.(render(report));
    printReport(report, options);
    process.exitCode = exitCodeOf(report);
  });

async function sweepAndReport(
  api: Api,
  command: string[],
  options: Options,
  baseline: Baseline | undefined,
  subject: Subject | undefined,
): Promise<Report> {
  const { timeout, repeat, beforeEach, failOn, current = false } = options;
  const selection = await selectCases(api, options);
  if (selection.warning) note(selection.warning);
  baseline?.requireOverlap(selection.cases.map(({ about }) => about));
  const reruns = new Reruns(command, options, await hideSecrets(api));
  // A client spends about half of its time waiting, and an agent less.
  const perCore = options.agent ? 1 : 2;
  // A reset would break a case under way.
  const atOnce = current || beforeEach ? 1 : Math.min(16, perCore * availableParallelism());

  const startedAt = new Date();
  const progress = startProgress(selection.cases.length * repeat);
  const result = await withTrials(api, { current }, (trials) =>
    runSweep(trials, {
      ...selection,
      client: {
        command,
        transport: options.transport,
        timeoutMs: (timeout ?? DEFAULT_TIMEOUT_S) * 1000,
        model: subject?.use,
        roomForPlan: timeout === undefined,
        prepare: beforeEach ? (url) => runBeforeEach(beforeEach, url) : undefined,
      },
      concurrency: options.concurrency ?? atOnce,
      repeat,
      keepsState: current && !beforeEach,
      onAttempt: progress.advance,
    }),
  ).finally(progress.end);
  return buildReport(result, {
    reruns,
    transport: options.transport,
    startedAt,
    baseline,
    failOn,
    agent: subject?.facts,
  });
}
