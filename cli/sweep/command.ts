import type { Severity } from "../../findings/types.ts";
import { chooseSubject, type Subject } from "../agents/subject.ts";
import type { Api } from "../api.ts";
import { UserError } from "../errors.ts";
import { asJson, reportFile } from "../files/text.ts";
import { DEFAULT_TIMEOUT_S } from "../options.ts";
import { renderHtml } from "../report/html/page.ts";
import { renderJunit } from "../report/junit.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { buildReport, exitCodeOf, type Report } from "../report/model.ts";
import { printReport } from "../report/terminal.ts";
import { namesCommand } from "../stdio/command.ts";
import { withServer } from "../target.ts";
import { note } from "../terminal.ts";
import { withTrials } from "../trials.ts";
import { Baseline } from "./baseline.ts";
import { runBeforeEach } from "./before-each.ts";
import { selectCases } from "./cases.ts";
import { concurrencyOf } from "./concurrency.ts";
import { startProgress } from "./progress.ts";
import { type RerunFlags, Reruns } from "./rerun.ts";
import { runSweep } from "./run.ts";
import { hideSecrets } from "./secrets.ts";

export interface Options extends RerunFlags {
  concurrency?: number;
  failOn?: Severity;
  baseline?: string;
  table?: boolean;
  json?: string;
  html?: string;
  markdown?: string;
  junit?: string;
}

export async function sweepCommand(command: string[], options: Options): Promise<void> {
  const baseline =
    options.baseline === undefined ? undefined : new Baseline(options.baseline, options.transport);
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
}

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
      ...concurrencyOf(options, subject !== undefined),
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
