/** Cases that run together slow each other, which can keep back a verdict or hide a defect. */

import type { Case } from "../../findings/case.ts";
import type { Judgement } from "../../findings/finding.ts";
import { judge } from "../../findings/judge.ts";
import { hasFailed } from "../../findings/transcript.ts";
import type { Examined } from "../attempt/controls.ts";

const leavesLoopOpen = ({ unjudged }: Judgement) => unjudged.some(({ code }) => code === "loop");

/** Whether the client might get another verdict with the machine to itself. */
export function needsQuiet(definition: Case, { result, attempt }: Examined): boolean {
  if (!attempt || result.findings.length > 0) return false;
  if (attempt.disturbed) return true;
  // A client that gave up by itself has a limit, at any pace.
  if (attempt.transcript.steps.some((step) => hasFailed(step) && !step.timedOut)) return false;
  // A starved client's loop looks like backoff, with delays too short to count as stalls.
  // Its pass rests on that pace if a stall would have taken the pass away.
  const stalled = { ...attempt.transcript, stalls: [{ from: -Infinity, to: Infinity }] };
  return !leavesLoopOpen(result) && leavesLoopOpen(judge(definition, stalled).judgement);
}
