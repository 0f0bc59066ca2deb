import type { Severity, Transport } from "../../core/codes.ts";
import { withRuns } from "../attempt/runs.ts";
import { commandLine, program } from "../command-line.ts";
import { UserError } from "../errors.ts";
import { InputFile } from "../files/input-file.ts";
import { asJson, reportFile } from "../files/text.ts";
import { noteLines } from "../files/warnings.ts";
import { startStatus } from "../progress.ts";
import { renderJunit } from "../report/junit.ts";
import { reportedFindings } from "../report/model.ts";
import { printFindings, printTest } from "../report/terminal.ts";
import { describeFindings } from "../report/words.ts";
import { nameOf, parseTarget, type ServerTarget } from "../servers/target.ts";
import { type TargetOptions, withServer } from "../target.ts";
import { print } from "../terminal.ts";
import { upstreamOf } from "../upstream/tools.ts";
import { type CheckResult, type ReadyCheck, runCheck } from "./bar.ts";
import { type Context, prepareClientCheck } from "./client-check.ts";
import { Clients } from "./clients.ts";
import { type Check, type CheckFile, readChecks } from "./config.ts";
import { FINDING_GATES, gatesWithNoFile, prepareGate } from "./gates/index.ts";
import { NO_CONNECTION } from "./gates/revisions.ts";
import { openHistory } from "./history.ts";
import { countResults, describeTotals, findingsOf, isAudit, suiteOf, testOf } from "./report.ts";
import { prepareServerCheck } from "./server-check.ts";
import { Subjects } from "./subjects.ts";
import { ToolCalls } from "./tool-calls.ts";

export interface Options extends TargetOptions {
  config?: string;
  server?: string;
  current?: boolean;
  transport: Transport;
  json?: string;
  junit?: string;
  history?: string;
  failOn?: Severity;
  timeout?: number;
}

export async function checkCommand(options: Options): Promise<void> {
  const { config, server } = options;
  if ((config ?? server) === undefined)
    throw new UserError("Give --config with a file of checks, or --server with a server to check.");
  const source = server === undefined ? readFile(config ?? "", options) : parseTarget(server);
  const writeJson = reportFile(options.json);
  const writeJunit = reportFile(options.junit);
  const addToHistory = options.history === undefined ? undefined : openHistory(options.history);
  const results = await ("checks" in source
    ? checkFile(source, options)
    : checkServer(source, options));

  const summary = countResults(results);
  const subject = "checks" in source ? source.file.name : nameOf(source);
  const given = server === undefined ? ["--config", config ?? ""] : ["--server", server];
  const timeout = options.timeout === undefined ? [] : ["--timeout", `${options.timeout}`];
  const rerun = `${program()} ${commandLine(["check", ...given, ...timeout])}`;
  const findings = reportedFindings(results.map((result) => ({ ...findingsOf(result), rerun })));
  const earlierFailures = addToHistory?.(subject, results, findings) ?? [];
  writeJson?.(asJson({ summary, findings, checks: results }));
  writeJunit?.(renderJunit(suiteOf(subject, results)));

  // A check of a client that is met has only the findings that it expects.
  const telling = results.filter(({ status, attempts }) => status === "unmet" || isAudit(attempts));
  const shown = findings.filter(({ cases }) => telling.some(({ name }) => cases.includes(name)));
  printFindings(shown);
  const found = shown.length > 0 ? [describeFindings({ findings: shown })] : [];
  print(["", ...earlierFailures, ...found, describeTotals(results)].join("\n"));
  if (summary.errors > 0 || summary.skipped === summary.total) process.exitCode = 2;
  else if (summary.unmet > 0) process.exitCode = 1;
}

type Source = CheckFile & { file: InputFile };

function readFile(name: string, { current, failOn }: Options): Source {
  const file = new InputFile(name);
  const read = readChecks(file);
  if (current) refuseConcurrency(read.checks, file);
  if (failOn && !read.checks.some((it) => it.kind === "gate" && FINDING_GATES.includes(it.gate))) {
    throw new UserError(
      `--fail-on is for the gates ${FINDING_GATES.join(", ")}, and ${name} has none of them. In a check of a client, write "findings: none" under expected.`,
    );
  }
  if (current && read.upstream) {
    const message =
      '--current uses the running server. Start that with "misfire serve --upstream TARGET", and remove this.';
    throw file.error([{ path: ["upstream"], message }]);
  }
  return { ...read, file };
}

function checkFile(source: Source, options: Options): Promise<CheckResult[]> {
  const { checks, file, upstream, upstreamTimeout } = source;
  const { current, transport, failOn } = options;
  if (checks.every((each) => each.kind !== "client"))
    return runInOrder(checks.map((each) => prepareForServer(each, file, failOn)));
  const forwarded = upstream ? new ToolCalls() : undefined;
  const target = { ...options, upstream, upstreamTimeout, onForward: forwarded?.onForward };
  return withServer(target, current ? "running" : "private", ({ api }) =>
    withRuns(api, { current, name: "check" }, async (runs) => {
      const catalog = await api.scenarios();
      const clients = new Clients(runs, catalog);
      const ready = await prepareAll(
        checks,
        {
          file,
          runs,
          clients,
          catalog,
          transport,
          forwarded,
        },
        failOn,
      );
      return runInOrder(ready).finally(() => clients.close());
    }),
  );
}

/** If the server gave no answer at all, the other gates could only say that again. */
async function checkServer(
  target: ServerTarget,
  { failOn, timeout }: Options,
): Promise<CheckResult[]> {
  const gates = gatesWithNoFile(target, timeout).map((gate) => prepareGate(gate, failOn));
  const results = await runInOrder(gates.slice(0, 1));
  const seen = results.flatMap(({ attempts }) => attempts.map(({ observed }) => observed));
  if (seen.includes("connected")) return [...results, ...(await runInOrder(gates.slice(1)))];
  const wasSilent = seen.some((it) => [NO_CONNECTION, "crash", "hang"].includes(it));
  return wasSilent ? results : [...results, ...(await runInOrder(gates.slice(1, 2)))];
}

const prepareForServer = (
  check: Exclude<Check, { kind: "client" }>,
  file: InputFile,
  failOn?: Severity,
) => (check.kind === "gate" ? prepareGate(check, failOn) : prepareServerCheck(check, file));

function refuseConcurrency(checks: Check[], file: InputFile) {
  const message = "With --current there is one run at a time. Remove this, or the flag.";
  const parallel = checks.filter((it) => it.kind === "client" && it.concurrency > 1);
  if (parallel.length === 0) return;
  throw file.error(parallel.map(({ at }) => ({ path: [...at, "concurrency"], message })));
}

/** A mistake in the last check shows before the first one runs. */
async function prepareAll(
  checks: Check[],
  given: Omit<Context, "facts" | "upstream">,
  failOn: Severity | undefined,
): Promise<ReadyCheck[]> {
  const { file, runs, catalog } = given;
  const { api } = runs;
  const subjects = new Subjects(api, file, catalog);
  const context = {
    ...given,
    facts: (await api.run("current")).facts,
    upstream: await upstreamOf(api),
  };
  const ready: ReadyCheck[] = [];
  for (const each of checks) {
    if (each.kind !== "client") ready.push(prepareForServer(each, file, failOn));
    else {
      const own = await subjects.of(each);
      ready.push(...own.map((subject) => prepareClientCheck(each, subject, context)));
    }
  }
  return ready;
}

async function runInOrder(checks: ReadyCheck[]): Promise<CheckResult[]> {
  noteLines([...new Set(checks.flatMap(({ warnings }) => warnings))]);
  const results: CheckResult[] = [];
  for (const each of checks) {
    const status = startStatus();
    status.show(each.name);
    const result = await runCheck(each, (activity) =>
      status.show(`${each.name}: ${activity}`),
    ).finally(status.end);
    printTest(testOf(result));
    results.push(result);
  }
  return results;
}
