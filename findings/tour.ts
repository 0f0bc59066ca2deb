/** Judges a tour, stop by stop. */

import type { Report } from "../core/tour-report.ts";
import type { Case } from "./case.ts";
import { type Finding, type FindingGroup, groupFindings, statusOf } from "./finding.ts";
import { fromTour, gapToReport, type StopRecord } from "./from/tour.ts";
import { judge } from "./judge.ts";
import { isCall, isFaulted, type Row } from "./rows.ts";
import type { Run } from "./run.ts";

type TourCase = Case & { id: string; summary: string };

interface Scenario {
  id: string;
  cases: TourCase[];
  stops?: { tool: string; case: string }[] | undefined;
}

export interface TourStop {
  tool: string;
  case: TourCase;
  state: "waiting" | "called" | "inapplicable" | "unjudged" | "clean" | "findings";
  /** Of a stop that has no verdict, why. */
  reason?: string | undefined;
  report?: Report | undefined;
  findings: TourFinding[];
}

export interface TourFinding extends Finding {
  /** It would not stand if the model had got its report wrong. */
  onModelsWord: boolean;
}

type Verdict = Pick<TourStop, "state" | "reason"> & Partial<Pick<TourStop, "findings">>;

export function judgeTour(
  run: Run & { reports: Report[] },
  rows: Row[],
  catalog: Scenario[],
): TourStop[] {
  const cases = catalog.flatMap((scenario) => scenario.cases);
  const stops = catalog.find(({ id }) => id === run.scenario)?.stops ?? [];
  const healthyTool = stops[0]?.tool ?? "";
  const reportOn = (tool: string) => run.reports.find((report) => report.tool === tool);
  const ofModel = {
    copiesMarkers: reportOn(healthyTool)?.markers.some(({ seen }) => seen) ?? false,
    thinkingMs: gapToReport(rows, healthyTool) ?? 0,
  };
  const isStop = (row: Row) => isCall(row) && stops.some(({ tool }) => tool === row.name);
  const allCalled = stops.every(({ tool }) => rows.some((row) => isCall(row) && row.name === tool));
  const isReport = (row: Row) => isCall(row) && !isStop(row) && row.outcome === "result";

  function verdictOn(tool: string, subject: TourCase): Verdict {
    const report = reportOn(tool);
    const calls = rows.filter((row) => isCall(row) && row.name === tool);
    const [first] = calls;
    if (!first && !report) return { state: "waiting" };
    if (!first) return { state: "unjudged", reason: "The record has no call of this tool." };
    if (calls.some(({ outcome }) => outcome === "pending")) return { state: "called" };
    if (calls.every(({ outcome }) => outcome === "refused"))
      return { state: "unjudged", reason: "Misfire itself refused the call." };
    if (tool !== healthyTool && !calls.some(isFaulted))
      return { state: "inapplicable", reason: "The case is not for this client's revision." };

    const next = rows.find((row) => row.seq > first.seq && isStop(row) && row.name !== tool);
    const from = tool === healthyTool ? 0 : first.seq;
    const own = rows.filter(({ seq }) => seq >= from && seq < (next?.seq ?? Infinity));
    const verdict = judgeStop(subject, { run, tool, rows: own, report, ...ofModel });
    if (report || verdict.state === "findings") return verdict;
    // After the last stop there is no other tool to go on to.
    const wentOn = next ?? (allCalled && rows.some((row) => row.seq > first.seq && isReport(row)));
    const reason = "The model went on, or was started again, with no report on it.";
    return wentOn ? { state: "unjudged", reason } : { state: "called" };
  }

  return stops.flatMap(({ tool, case: id }) => {
    const subject = cases.find((it) => it.id === id);
    if (!subject) return [];
    return {
      tool,
      case: subject,
      report: reportOn(tool),
      findings: [],
      ...verdictOn(tool, subject),
    };
  });
}

function judgeStop(subject: TourCase, stop: StopRecord): Verdict {
  const { judgement } = judge(subject, fromTour(stop));
  const recorded = judge(subject, fromTour({ ...stop, report: undefined })).judgement.findings;
  const findings = judgement.findings.map((finding) => ({
    ...finding,
    onModelsWord: !recorded.some(({ cause }) => cause === finding.cause),
  }));
  const status = statusOf(judgement);
  const reason = judgement.reason ?? judgement.unjudged[0]?.reason;
  return { state: status === "unreached" ? "unjudged" : status, reason, findings };
}

export function findingsOfTour(stops: TourStop[]): (FindingGroup & TourFinding)[] {
  const groups = groupFindings(stops.map(({ case: { id }, findings }) => ({ id, findings })));
  const recorded = stops.flatMap(({ findings }) => findings).filter((it) => !it.onModelsWord);
  return groups.map((group) => ({
    ...group,
    onModelsWord: !recorded.some(({ cause }) => cause === group.cause),
  }));
}

/** What to say of a tour that has no finding. Only one whose stops were all judged is a pass. */
export function describeNoFinding(stops: TourStop[]): { isPass: boolean; text: string } {
  const applying = stops.filter(({ state }) => state !== "inapplicable");
  const clean = applying.filter(({ state }) => state === "clean").length;
  if (clean === 0)
    return { isPass: false, text: "No stop could be judged, so this shows nothing." };
  if (clean === applying.length)
    return { isPass: true, text: "No finding, as far as the model's word shows." };
  return {
    isPass: false,
    text: `Only ${clean} of ${applying.length} stops could be judged. They are clean.`,
  };
}
