/**
 * Turns what a model was told into a driver's report. An agent tells of most failures in words, and
 * wording is never judged, so how a call ended is read from the markers and the record.
 */

import type { StepOutcome, StepReport } from "../../driver/plan.ts";
import type { Run } from "../../worker/types.ts";
import { isCall, isFaulted, type Marker, type Row } from "../rows.ts";
import { takenSteps } from "../steps.ts";
import { withTaskEndings } from "../tasks.ts";
import { ownWords, wordsIn } from "../words.ts";
import type { AgentEvidence, ModelStep, Told } from "./types.ts";

type Ending = Pick<StepReport, "outcome" | "names" | "result" | "error">;

/** What the model was told, to be read by a person. */
export const inWords = (told: Told[]): string =>
  told.map((part) => (part.type === "text" ? part.text : `[${part.mimeType}]`)).join("\n");

export function reportsOfAgent(agent: AgentEvidence, run: Run, rows: Row[]): StepReport[] {
  const { plan, steps, exit, endedAt, complaint } = agent;
  const at = (step: number, ending: Ending): StepReport => ({
    misfire: "step",
    step,
    startedAt: endedAt,
    durationMs: 0,
    ...ending,
  });
  const ended = `The agent exited with ${exit}${complaint ? `: ${complaint}` : "."}`;
  const closed = exit === null ? [] : [at(plan.steps.length - 1, { outcome: "success" })];
  if (steps.length === 0) return exit ? [at(0, { outcome: "error", error: ended }), ...closed] : [];

  const timed = steps.map(({ step, call, startedAt, durationMs = endedAt - startedAt }) => ({
    ...at(step, { outcome: "success" }),
    ...{ call, startedAt, durationMs },
  }));
  const taken = takenSteps(plan, timed, withTaskEndings(rows, agent));
  const usual = agent.control?.map(({ told }) => told);

  const reports = timed.flatMap((report, index): StepReport[] => {
    const { names, missing, told, call } = steps[index] ?? {};
    if (missing) {
      return [{ ...report, outcome: "error", error: `The model was not offered ${missing}` }];
    }
    if (call === undefined) return [{ ...report, names }];
    const calls = taken.find((step) => step.reports.includes(report))?.calls ?? [];
    if (told) {
      const flagged = steps[index]?.flagged === true;
      const outcome = flagged ? "error" : outcomeOf({ told, calls, usual, run, agent, report });
      const error = outcome === "success" ? undefined : inWords(told);
      return [{ ...report, outcome, result: told, error }];
    }
    if (exit === null) {
      return report.durationMs < plan.patienceMs ? [] : [{ ...report, outcome: "hang" }];
    }
    // An application may end at a failure. One that ends elsewhere may have run out of turns.
    return exit !== 0 && calls.some(isFaulted)
      ? [{ ...report, outcome: "error", error: ended }]
      : [];
  });
  return [...reports, ...closed];
}

interface Answer {
  told: Told[];
  calls: Row[];
  usual: unknown;
  run: Run;
  agent: AgentEvidence;
  report: StepReport;
}

/** Of an answer that has no flag for an error. */
function outcomeOf({ told, calls, usual, run, agent, report }: Answer): StepOutcome {
  const last = calls.findLast(isCall);
  if (!last) return "error";
  const text = JSON.stringify(told);
  const markers = calls.flatMap((row) => row.markers);
  const shown = markers.filter(({ word }) => text.includes(word));
  const planned = agent.plan.steps[report.step];
  const known = [usual, markers, planned];
  const addsWords = ownWords(told, run, known).length > 0;

  if (calls.some(({ outcome }) => outcome === "result")) {
    if (shown.length > 0) return "success";
    // With no marker to show it, words such as "no output" may be a true account of the result.
    const gaveUp = report.durationMs >= agent.plan.timeoutMs;
    return addsWords && (markers.length > 0 || gaveUp) ? "error" : "success";
  }

  const codes = [last.errorCode, (last.status ?? 0) >= 300 ? last.status : null];
  const namesFailure = /is_?error/i.test(text) || codes.some((it) => it && text.includes(`${it}`));
  if (addsWords || namesFailure) return "error";
  if (shown.some(({ part }) => part !== "error")) {
    return last.outcome === "tool_error" && !agent.api?.flagsErrors ? "tool_error" : "success";
  }
  // The server's own account of the failure tells of it too. So only silence is a success.
  const wrapping = wordsIn(usual);
  return wordsIn(told).every((word) => wrapping.includes(word)) ? "success" : "error";
}

/**
 * The rows, less the markers that this agent could not be expected to pass on. Few models take
 * sound or files, and an image loses its marker when it is scaled.
 */
export function withCarriedMarkers(rows: Row[], { api, steps }: AgentEvidence): Row[] {
  const isImage = (part: Told) => part.type === "media" && part.mimeType.startsWith("image");
  const sawImage = steps.some(({ told }: ModelStep) => told?.some(isImage));
  const excused: Partial<Record<Marker["part"], boolean>> = {
    audio: true,
    image: sawImage || !api?.carriesImages,
    blob: true,
  };
  return rows.map((row) => ({ ...row, markers: row.markers.filter(({ part }) => !excused[part]) }));
}
