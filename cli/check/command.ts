import type { Transport } from "../../core/codes.ts";
import { withRuns } from "../attempt/runs.ts";
import { commandLine, program } from "../command-line.ts";
import { UserError } from "../errors.ts";
import { InputFile } from "../files/input-file.ts";
import { asJson, reportFile } from "../files/text.ts";
import { noteLines } from "../files/warnings.ts";
import { renderJunit } from "../report/junit.ts";
import { reportedFindings } from "../report/model.ts";
import { printFindings, printTest } from "../report/terminal.ts";
import { nameOf, parseTarget, type ServerTarget } from "../servers/target.ts";
import { type TargetOptions, withServer } from "../target.ts";
import { print } from "../terminal.ts";
import { upstreamOf } from "../upstream/tools.ts";
import { type CheckResult, type ReadyCheck, runCheck } from "./bar.ts";
import { type Context, prepareClientCheck } from "./client-check.ts";
import { Clients } from "./clients.ts";
import { type Check, type CheckFile, readChecks } from "./config.ts";
import { gatesWithNoFile, prepareGate } from "./gates/index.ts";
import { NO_CONNECTION } from "./gates/smoke.ts";
import { countResults, describeTotals, suiteOf, testOf } from "./report.ts";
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
}

export async function checkCommand(options: Options): Promise<void> {
  const { config, server } = options;
  if ((config ?? server) === undefined)
    throw new UserError("Give --config with a file of checks, or --server with a server to check.");
  const source = server === undefined ? readFile(config ?? "", options) : parseTarget(server);
  const writeJson = reportFile(options.json);
  const writeJunit = reportFile(options.junit);
  const results = await ("checks" in source ? checkFile(source, options) : checkServer(source));

  const summary = countResults(results);
  const rerun = `${program()} ${commandLine(["check", "--config", config ?? ""])}`;
  const findings = reportedFindings(
    results.map(({ name: id, attempts }) => ({
      id,
      rerun,
      findings: attempts.flatMap((it) => it.findings ?? []),
    })),
  );
  writeJson?.(asJson({ summary, findings, checks: results }));
  writeJunit?.(
    renderJunit(suiteOf("checks" in source ? source.file.name : nameOf(source), results)),
  );
  const unmet = results.filter(({ status }) => status === "unmet").map(({ name }) => name);
  printFindings(findings.filter(({ cases }) => cases.some((name) => unmet.includes(name))));
  print(`\n${describeTotals(results)}`);
  if (summary.errors > 0 || summary.skipped === summary.total) process.exitCode = 2;
  else if (summary.unmet > 0) process.exitCode = 1;
}

type Source = CheckFile & { file: InputFile };

function readFile(name: string, { current }: Options): Source {
  const file = new InputFile(name);
  const read = readChecks(file);
  if (current) refuseConcurrency(read.checks, file);
  if (current && read.upstream) {
    const message =
      '--current uses the running server. Start that with "misfire serve --upstream TARGET", and remove this.';
    throw file.error([{ path: ["upstream"], message }]);
  }
  return { ...read, file };
}

function checkFile(source: Source, options: Options): Promise<CheckResult[]> {
  const { checks, file, upstream, upstreamTimeout } = source;
  const { current, transport } = options;
  if (checks.every((each) => each.kind !== "client"))
    return runInOrder(checks.map((each) => prepareForServer(each, file)));
  const forwarded = upstream ? new ToolCalls() : undefined;
  const target = { ...options, upstream, upstreamTimeout, onForward: forwarded?.onForward };
  return withServer(target, current ? "running" : "private", ({ api }) =>
    withRuns(api, { current, name: "check" }, async (runs) => {
      const catalog = await api.scenarios();
      const clients = new Clients(runs, catalog);
      const ready = await prepareAll(checks, {
        file,
        runs,
        clients,
        catalog,
        transport,
        forwarded,
      });
      return runInOrder(ready).finally(() => clients.close());
    }),
  );
}

/** The other gates could only say again that it does not start. */
async function checkServer(target: ServerTarget): Promise<CheckResult[]> {
  const [first, ...others] = gatesWithNoFile(target).map(prepareGate);
  const results = await runInOrder(first ? [first] : []);
  const connected = results.some(({ attempts }) =>
    attempts.some((it) => it.observed !== NO_CONNECTION),
  );
  return connected ? [...results, ...(await runInOrder(others))] : results;
}

const prepareForServer = (check: Exclude<Check, { kind: "client" }>, file: InputFile) =>
  check.kind === "gate" ? prepareGate(check) : prepareServerCheck(check, file);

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
    if (each.kind !== "client") ready.push(prepareForServer(each, file));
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
    const result = await runCheck(each);
    printTest(testOf(result));
    results.push(result);
  }
  return results;
}
