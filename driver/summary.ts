import type { Ended } from "./follower.ts";
import type { DriverSummary, Plan } from "./plan.ts";

const MAX_ERROR_CHARACTERS = 300;

export function summarize({ steps }: Plan, reports: Ended[]): DriverSummary {
  // One report for each step: of calls made together, the first that failed.
  const ends = steps.flatMap((step, index) => {
    const own = reports.filter((report) => report.step === index);
    const report = own.find(({ outcome }) => outcome !== "success") ?? own[0];
    return report && report.outcome !== "unsupported" ? [{ ...report, stage: step.do }] : [];
  });
  const work = ends.filter(({ stage }) => stage !== "pause" && stage !== "close");
  const first =
    ends.find(({ outcome }) => outcome === "crash") ??
    work.find(({ stage, outcome }) => stage === "call" || outcome !== "success") ??
    work.at(-1);
  const second = work.filter(({ stage }) => stage === "call")[1];
  return {
    outcome: first ? outcomeOf(first) : "unsupported",
    stage: first?.stage ?? "connect",
    tools: work.find(({ stage }) => stage === "list")?.names?.length,
    error: brief(first?.message),
    next: second && outcomeOf(second),
    nextError: brief(second?.message),
  };
}

/** Libraries share no error types, so a timeout is told by its wording. No finding rests on it. */
function outcomeOf({ outcome, message = "" }: Ended): DriverSummary["outcome"] {
  return outcome === "error" && /timed out|timeout/i.test(message) ? "timeout" : outcome;
}

function brief(message: string | undefined): string | undefined {
  return message?.replace(/\s+/g, " ").slice(0, MAX_ERROR_CHARACTERS);
}
