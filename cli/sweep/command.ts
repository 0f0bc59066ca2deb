import type { Severity, Transport } from "../../core/codes.ts";
import { withRuns } from "../attempt/runs.ts";
import { UserError } from "../errors.ts";
import { asJson, reportFile } from "../files/text.ts";
import { DEFAULT_TIMEOUT_S } from "../options.ts";
import { renderHtml } from "../report/html/page.ts";
import { renderJunit } from "../report/junit.ts";
import { renderMarkdown } from "../report/markdown.ts";
import type { Report } from "../report/model.ts";
import { printReport } from "../report/terminal.ts";
import { suiteOf } from "../report/tests.ts";
import { secretsIn } from "../secrets/collect.ts";
import { remember } from "../secrets/mask.ts";
import { hideSecrets } from "../secrets/run.ts";
import { namesCommand } from "../stdio/command.ts";
import { chooseSubject, type Subject } from "../subject.ts";
import { type Target, withServer } from "../target.ts";
import { note } from "../terminal.ts";
import { Tap } from "../wire/tap.ts";
import { attachVerdicts } from "./attach.ts";
import { Baseline } from "./baseline.ts";
import { runBeforeEach } from "./before-each.ts";
import { selectCases } from "./cases.ts";
import { concurrencyOf } from "./concurrency.ts";
import { startProgress } from "./progress.ts";
import { buildReport, exitCodeOf } from "./report.ts";
import { type RerunFlags, Reruns } from "./rerun.ts";
import { Sweeper, type SweepResult } from "./run.ts";

interface Options extends RerunFlags {
  concurrency?: number;
  failOn?: Severity;
  baseline?: string;
  updateBaseline?: boolean;
  table?: boolean;
  json?: string;
  html?: string;
  markdown?: string;
  junit?: string;
}

export type Flags = Omit<Options, "transport"> & { transport?: Transport };

export async function sweepCommand(command: string[], flags: Flags): Promise<void> {
  const { transport, timeout, requestTimeout } = flags;
  // With --command, its words were one text on the command line.
  remember(secretsIn(command), { stated: true });
  refuseContradictions(command, flags);
  const subject = await chooseSubject(
    {
      command,
      transport,
      timeoutMs: (timeout ?? DEFAULT_TIMEOUT_S) * 1000,
      roomForPlan: timeout === undefined,
      requestTimeoutMs: requestTimeout && requestTimeout * 1000,
    },
    flags,
  );
  const options = { ...flags, transport: subject.launcher.transport };
  const baseline =
    options.baseline === undefined ? undefined : new Baseline(options.baseline, options);
  const files = [
    { write: reportFile(options.json), render: asJson },
    { write: reportFile(options.html), render: renderHtml },
    { write: reportFile(options.markdown), render: renderMarkdown },
    { write: reportFile(options.junit), render: (report: Report) => renderJunit(suiteOf(report)) },
  ];
  const publish = (report: Report) => {
    for (const { write, render } of files) write?.(render(report));
    baseline?.update(report);
    printReport(report, options);
    process.exitCode = exitCodeOf(report);
  };
  // Reports get shared, and the answers of the user's own server may be private.
  const tap = options.upstream === undefined ? new Tap() : undefined;
  await withServer({ ...options, tap }, options.current ? "running" : "private", (target) =>
    sweep(target, { command, options, baseline, subject, publish, tap }),
  );
}

function refuseContradictions(command: string[], options: Flags) {
  if (options.updateBaseline && options.baseline === undefined)
    throw new UserError("--update-baseline needs --baseline FILE, to say where it goes.");
  if (options.transport !== "stdio" && namesCommand(command))
    throw new UserError("{command} is a server on stdio. Add --transport stdio.");
  if (options.current && options.upstream !== undefined)
    throw new UserError(
      '--current uses the running server. Start that with "misfire serve --upstream TARGET", and leave the flag out here.',
    );
}

interface Context {
  command: string[];
  options: Options;
  baseline: Baseline | undefined;
  subject: Subject;
  publish(report: Report): void;
  tap: Tap | undefined;
}

async function sweep({ api, started }: Target, context: Context) {
  const { command, options, baseline, subject, publish, tap } = context;
  const { repeat, beforeEach, current = false } = options;
  const { launcher, agent, gateway } = subject;
  const selection = await selectCases(api, options, baseline?.failed);
  if (selection.warning) note(selection.warning);
  baseline?.requireOverlap(selection.cases.map(({ about }) => about));
  const reruns = new Reruns(command, options, await hideSecrets(api));

  const startedAt = new Date();
  const progress = startProgress(selection.cases.length * repeat);
  const finish = (result: SweepResult) => {
    progress.end();
    publish(buildReport(result, { ...options, reruns, startedAt, baseline, agent, gateway }));
  };
  await withRuns(api, { current, tap }, async (runs) => {
    const sweeper = new Sweeper(runs, {
      ...selection,
      launcher,
      prepare: beforeEach ? (url) => runBeforeEach(beforeEach, url) : undefined,
      concurrency: (isPooled) => concurrencyOf(options, isPooled),
      repeat,
      keepsState: current && !beforeEach,
      statusBefore: (id) => baseline?.statusOf(id),
      onAttempt: progress.advance,
    });
    const interrupted = runs.interrupted.then((signal) =>
      sweeper.result({ cause: "interrupted", message: `The sweep was cut short by ${signal}.` }),
    );
    const result = await Promise.race([sweeper.run(), interrupted]);
    finish(result);
    // Nobody can open the console of a server that ends with this command.
    if (!started && result.stopped?.cause !== "error") await attachVerdicts(api, result.cases);
  }).finally(() => {
    progress.end();
    launcher.close();
  });
}
