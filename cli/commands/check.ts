import type { Api } from "../api.ts";
import { prepareClientCheck } from "../check/client-check.ts";
import { type Check, readChecks } from "../check/config.ts";
import { type CheckResult, judge, type ReadyCheck } from "../check/judge.ts";
import { countResults, describeResult, describeTotals, renderJunit } from "../check/report.ts";
import { prepareServerCheck } from "../check/server-check.ts";
import { InputFile } from "../files/input-file.ts";
import { asJson, reportFile } from "../files/text.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { print } from "../terminal.ts";
import { Trials } from "../trials.ts";

interface Options extends TargetOptions {
  config: string;
  json?: string;
  junit?: string;
}

export const check = serverCommand("check")
  .description("hold a client or a server to a file of expectations")
  .requiredOption("--config <file>", "the checks, in YAML or JSON")
  .option("--json <file>", "write the results as JSON")
  .option("--junit <file>", "write the results as JUnit XML")
  .addHelpText("after", "\nExits 0 if all are met, 1 if some are unmet, 2 if one could not run.")
  .action(async (options: Options) => {
    const file = new InputFile(options.config);
    const checks = readChecks(file);
    const writeJson = reportFile(options.json);
    const writeJunit = reportFile(options.junit);

    const results = checks.every((each) => each.kind === "server")
      ? await judgeInOrder(checks.map(prepareServerCheck))
      : await withServer(options, "private", async ({ api }) =>
          judgeInOrder(await prepareAll(checks, file, api)),
        );

    const summary = countResults(results);
    writeJson?.(asJson({ summary, checks: results }));
    writeJunit?.(renderJunit(options.config, results));
    print(`\n${describeTotals(results)}`);
    if (summary.met < summary.total) process.exitCode = summary.errors > 0 ? 2 : 1;
  });

/** A mistake in the last check shows before the first one runs. */
async function prepareAll(checks: Check[], file: InputFile, api: Api): Promise<ReadyCheck[]> {
  const context = { file, api, trials: new Trials(api) };
  const ready: ReadyCheck[] = [];
  for (const each of checks) {
    ready.push(
      each.kind === "server" ? prepareServerCheck(each) : await prepareClientCheck(each, context),
    );
  }
  return ready;
}

async function judgeInOrder(checks: ReadyCheck[]): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const each of checks) {
    const result = await judge(each);
    print(describeResult(result));
    results.push(result);
  }
  return results;
}
