/** Whether a step succeeded, and if it did not, whether that is the client's doing. */

import { broken, type FindingText, met, tooSlow, unknown, type Verdict } from "./expectation.ts";
import { given, isAwaited, isReply, type Row, wasTolerated } from "./rows.ts";
import { pollsInVain } from "./tasks.ts";
import { DOING, isCalling, type Step, type Transcript } from "./transcript.ts";
import { waitedInVain } from "./waiting.ts";
import { quoted, seconds } from "./words.ts";

export function describeFailure({ do: kind, outcome, error, start, end }: Step): string {
  if (outcome === "hang") return `${DOING[kind]} had not ended after ${seconds(end - start)}.`;
  return `${DOING[kind]} failed${error ? ` with ${quoted(error)}` : ""}.`;
}

/** The failure then follows from the mistake, which is a finding of its own. */
const isRefusedMistake = (row: Row, all: Row[]) =>
  (row.status ?? 0) >= 400 &&
  row.faults.length === 0 &&
  row.mistakes.some((code) => !wasTolerated(code, all));

/** The verdict on a step that had to succeed. `finding` is what its failure means. */
export function mustSucceed(
  transcript: Transcript,
  step: Step,
  finding: FindingText,
  lead = "",
): Verdict | undefined {
  if (step.outcome === "success") return met();
  if (step.outcome === "crash" || step.outcome === "unsupported") return undefined;
  if (step.outcome === "unclear")
    return unknown(`The client said neither that it succeeded nor that it failed. ${step.account}`);

  const last = step.calls.at(-1);
  // The tool's own error, or a question that is left to the application, is a sound answer.
  const isAnswer = last?.outcome === "tool_error" || last?.outcome === "input_required";
  if (isAnswer && !step.timedOut) return met();
  const rows = step.rows.filter(isAwaited);
  if (rows.some((row) => isRefusedMistake(row, transcript.rows))) return undefined;
  if (rows.some(({ outcome }) => outcome === "refused"))
    return unknown("Misfire itself refused a request, so the case did not run as designed.");
  if (last?.outcome === "rpc_error")
    return unknown(`${DOING[step.do]} got ${given(last)}, so it had no result to pass on.`);

  // A client that hangs up long before its timeout has failed by its own choice.
  const hadTime = step.end - step.start >= (2 / 3) * (transcript.timeoutMs ?? 0);
  const gaveUp = step.timedOut || (hadTime && rows.some(({ cancelled }) => cancelled));
  const { questions, answers } = transcript.run.facts;
  if (gaveUp && questions > answers && transcript.timeoutMs && !transcript.rows.some(isReply)) {
    const evidence = `${lead}The server was waiting for the client's answer. ${describeFailure(step)}`;
    return broken(finding, evidence, { step, timed: true });
  }
  const inVain =
    waitedInVain(transcript, step) || step.calls.some((call) => pollsInVain(call, transcript));
  if (gaveUp && !inVain) return tooSlow(step);
  return broken(finding, lead + describeFailure(step), { step, timed: gaveUp || step.racy });
}

/** The verdict on the first of the steps that connect, list and call which did not succeed. */
export function mustAllSucceed(
  transcript: Transcript,
  finding: FindingText,
  lead?: string,
): Verdict | undefined {
  const needed = transcript.steps.filter(
    (step) => ["connect", "list"].includes(step.do) || isCalling(step),
  );
  const verdicts = needed.map((step) => mustSucceed(transcript, step, finding, lead));
  if (verdicts.some((it) => it?.is !== "met")) return verdicts.find((it) => it?.is !== "met");
  return needed.some(isCalling) ? met() : undefined;
}
