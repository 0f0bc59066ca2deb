import type { FindingGroup } from "../../findings/finding.ts";
import { DOING } from "../../findings/transcript.ts";
import { type AttemptResult, attemptsOf, type StepSummary } from "../attempt/result.ts";
import { clip } from "../terminal.ts";
import type { FindingContext, ReportedCase } from "./model.ts";

const MAX_STEPS = 8;
const MAX_ERROR_CHARACTERS = 200;

const ENDINGS: Record<StepSummary["outcome"], string> = {
  success: "succeeded",
  tool_error: "gave a tool's error",
  error: "failed",
  hang: "had not ended",
  crash: "ended with the process",
  unclear: "ended with no clear result",
  unsupported: "was not supported",
};

function describeStep({ outcome, durationMs, error, ...step }: StepSummary): string {
  const said = error ? `: ${clip(error, MAX_ERROR_CHARACTERS)}` : ".";
  return `${DOING[step.do]} ${ENDINGS[outcome]} after ${Math.round(durationMs)} ms${said}`;
}

/** What a reader who has not seen the sweep needs beside a finding. */
export function contextOf(
  cases: ReportedCase[],
  { cause, cases: [first] }: FindingGroup,
  software: string,
): FindingContext | undefined {
  const result = cases.find(({ id }) => id === first);
  if (!result) return undefined;
  const attempt = attemptsOf<AttemptResult>(result).find(({ findings }) =>
    findings.some((finding) => finding.cause === cause),
  );
  const steps = (attempt?.client.steps ?? []).filter((step) => step.do !== "pause");
  return {
    software,
    fault: result.summary,
    expected: result.correctClient.replace(/ ?Not checked: .*/, ""),
    steps: steps.slice(0, MAX_STEPS).map(describeStep),
  };
}
