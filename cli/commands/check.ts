import { Option } from "commander";
import { TRANSPORTS, type Transport } from "../../findings/types.ts";
import { prepareClientCheck } from "../check/client-check.ts";
import { type Check, readChecks } from "../check/config.ts";
import { type CheckResult, judge, type ReadyCheck } from "../check/judge.ts";
import { countResults, describeResult, describeTotals, renderJunit } from "../check/report.ts";
import { prepareServerCheck } from "../check/server-check.ts";
import { Subjects } from "../check/subjects.ts";
import { InputFile } from "../files/input-file.ts";
import { asJson, reportFile } from "../files/text.ts";
import { noteLines } from "../files/warnings.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { print } from "../terminal.ts";
import { type Trials, withTrials } from "../trials.ts";

interface Options extends TargetOptions {
  config: string;
  current?: boolean;
  transport: Transport;
  json?: string;
  junit?: string;
}

export const check = serverCommand("check")
  .description("hold a client or a server to a file of expectations")
  .requiredOption("--config <file>", "the checks, in YAML or JSON")
  .option("--current", "one attempt at a time, on the account's one URL")
  .addOption(
    new Option("--transport <name>", "of the clients that name none")
      .choices(TRANSPORTS)
      .default("http"),
  )
  .option("--json <file>", "write the results as JSON")
  .option("--junit <file>", "write the results as JUnit XML")
  .addHelpText("after", "\nExits 0 if all are met, 1 if some are unmet, 2 if one could not run.")
  .action(async (options: Options) => {
    const { current } = options;
    const file = new InputFile(options.config);
    const checks = readChecks(file);
    if (current) refuseConcurrency(checks, file);
    const writeJson = reportFile(options.json);
    const writeJunit = reportFile(options.junit);

    const results = checks.every((each) => each.kind === "server")
      ? await judgeInOrder(checks.map((each) => prepareServerCheck(each, file)))
      : await withServer(options, current ? "running" : "private", ({ api }) =>
          withTrials(api, { current }, async (trials) =>
            judgeInOrder(await prepareAll(checks, file, trials, options.transport)),
          ),
        );

    const summary = countResults(results);
    writeJson?.(asJson({ summary, checks: results }));
    writeJunit?.(renderJunit(options.config, results));
    print(`\n${describeTotals(results)}`);
    if (summary.errors > 0 || summary.skipped === summary.total) process.exitCode = 2;
    else if (summary.unmet > 0) process.exitCode = 1;
  });

function refuseConcurrency(checks: Check[], file: InputFile) {
  const message = "With --current there is one run at a time. Remove this, or the flag.";
  const parallel = checks.filter(({ kind, concurrency }) => kind === "client" && concurrency > 1);
  if (parallel.length === 0) return;
  throw file.error(parallel.map(({ at }) => ({ path: [...at, "concurrency"], message })));
}

/** A mistake in the last check shows before the first one runs. */
async function prepareAll(
  checks: Check[],
  file: InputFile,
  trials: Trials,
  transport: Transport,
): Promise<ReadyCheck[]> {
  const { api } = trials;
  const subjects = new Subjects(api, file, await api.scenarios());
  const context = { file, trials, transport, facts: (await api.run("current")).facts };
  const ready: ReadyCheck[] = [];
  for (const each of checks) {
    if (each.kind === "server") ready.push(prepareServerCheck(each, file));
    else {
      const own = await subjects.of(each);
      ready.push(...own.map((subject) => prepareClientCheck(each, subject, context)));
    }
  }
  return ready;
}

async function judgeInOrder(checks: ReadyCheck[]): Promise<CheckResult[]> {
  noteLines([...new Set(checks.flatMap(({ warnings }) => warnings))]);
  const results: CheckResult[] = [];
  for (const each of checks) {
    const result = await judge(each);
    print(describeResult(result));
    results.push(result);
  }
  return results;
}
