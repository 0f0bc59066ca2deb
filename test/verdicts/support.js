import { withRuns } from "../../cli/attempt/runs.ts";
import { subjectOfCommand } from "../../cli/subject.ts";
import { selectCases } from "../../cli/sweep/cases.ts";
import { Sweeper } from "../../cli/sweep/run.ts";
import { groupFindings } from "../../findings/finding.ts";
import { bundled } from "../support/bundle.js";

export const CAREFUL = bundled("clients/drivers/careful.js");
export const SPOILT = bundled("test/verdicts/spoilt.js");
export const CONTROLS = [
  "baseline",
  "oauth.healthy",
  "session.healthy",
  "listen.healthy",
  "tasks.lifecycle:completes",
  "sse.healthy",
];

/** Sweeps a command on a running server. `flags` are those that choose the cases. */
export async function sweepOf(api, command, { transport = "http", concurrency = 2, ...flags }) {
  const selection = await selectCases(api, { ...flags, transport });
  const { launcher } = subjectOfCommand({
    command,
    transport,
    timeoutMs: 60_000,
    roomForPlan: true,
  });
  const sweep = {
    ...selection,
    launcher,
    concurrency: () => concurrency,
    repeat: 1,
    statusBefore() {},
    onAttempt() {},
  };
  const result = await withRuns(api, {}, (runs) => new Sweeper(runs, sweep).run()).finally(() =>
    launcher.close(),
  );
  return { ...result, findings: groupFindings(result.cases) };
}
