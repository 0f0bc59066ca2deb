/** Judges a tour, of which there is only the record and what the model has said. */

import type { Case, Run, ScenarioInfo } from "../worker/types.ts";
import { groupFindings } from "./group.ts";
import { judge } from "./judge.ts";
import { given, isCall, isCancelNotice, isFaulted, type Marker, type Row } from "./rows.ts";
import type { RuleName } from "./rules.ts";
import type { CommandEvidence, Finding, FindingCode, FindingGroup } from "./types.ts";

type Report = Run["reports"][number];

export interface TourStop {
  tool: string;
  case: Case;
  state: "waiting" | "called" | "inapplicable" | "unjudged" | "clean" | "findings";
  /** Of a stop that has no verdict, why. */
  reason?: string;
  report?: Report;
  findings: TourFinding[];
}

export interface TourFinding extends Finding {
  /** It would not stand if the model had got its report wrong. */
  onModelsWord: boolean;
}

/** The rules that yes and no are enough for. The others need a client's very words, or its times. */
const BY_REPORT = new Set<RuleName>([
  ...(["reports_failure", "rejects_invalid", "flags_error", "accepts"] as const),
  ...(["passes_content", "passes_both_forms", "runs_once"] as const),
]);
const SHOWN_BY_REPORT: FindingCode[] = [
  "false_success",
  "lost_content",
  "rejects_legal",
  "repeated_execution",
];
const SHOWN_BY_RECORD: FindingCode[] = ["no_recovery", "hang", "loop", "mistake"];

const UNSETTLED = "That does not show whether the client was at fault.";

/** A model cannot read a word out of base64. */
const isLegible = ({ part }: Marker) => part !== "image" && part !== "audio" && part !== "blob";

export function judgeTour(run: Run, rows: Row[], catalog: ScenarioInfo[]): TourStop[] {
  const cases = catalog.flatMap((scenario) => scenario.cases);
  const stops = catalog.find(({ id }) => id === run.scenario)?.stops ?? [];
  const reportOn = (tool?: string) => run.reports.find((report) => report.tool === tool);
  // A model that does not name the marker of a healthy result shows nothing by missing another.
  const copiesMarkers = reportOn(stops[0]?.tool)?.markers.some(({ seen }) => seen) ?? false;
  const isStop = (row: Row) => isCall(row) && stops.some(({ tool }) => tool === row.name);
  const allCalled = stops.every(({ tool }) => rows.some((row) => isCall(row) && row.name === tool));
  const isReport = (row: Row) => isCall(row) && !isStop(row) && row.outcome === "result";

  return stops.flatMap(({ tool, case: id }, place): TourStop[] => {
    const subject = cases.find((it) => it.id === id);
    if (!subject) return [];
    const report = reportOn(tool);
    const stop = { tool, case: subject, report, findings: [] };
    const calls = rows.filter((row) => isCall(row) && row.name === tool);
    const [first] = calls;
    if (!first && !report) return [{ ...stop, state: "waiting" }];
    if (!first)
      return [{ ...stop, state: "unjudged", reason: "The record has no call of this tool." }];
    if (calls.some(({ outcome }) => outcome === "pending")) return [{ ...stop, state: "called" }];
    if (calls.every(({ outcome }) => outcome === "refused"))
      return [{ ...stop, state: "unjudged", reason: "Misfire itself refused the call." }];
    if (place > 0 && !calls.some(isFaulted))
      return [
        { ...stop, state: "inapplicable", reason: "The case is not for this client's revision." },
      ];

    const next = rows.find((row) => row.seq > first.seq && isStop(row) && row.name !== tool);
    const until = rows.filter(
      ({ seq }) => seq >= (place === 0 ? 0 : first.seq) && seq < (next?.seq ?? Infinity),
    );
    const recorded = judge({
      case: subject,
      run: { ...run, reached: true },
      rows: until,
      client: { kind: "none" },
    })
      .findings.filter(({ code }) => SHOWN_BY_RECORD.includes(code))
      .map((finding) => ({ ...finding, onModelsWord: false }));
    const own = until.filter((row) => calls.includes(row) || isCancelNotice(row));
    const told = report && byReport(run, subject, own, report, copiesMarkers);
    const findings = [...recorded, ...(told?.findings ?? [])];
    if (findings.length > 0) return [{ ...stop, state: "findings", findings }];
    if (told) return [{ ...stop, state: told.doubt ? "unjudged" : "clean", reason: told.doubt }];
    const reason = "The model went on, or was started again, with no report on it.";
    // After the last stop there is no other tool to go on to.
    const wentOn = next ?? (allCalled && rows.some((row) => row.seq > first.seq && isReport(row)));
    return [wentOn ? { ...stop, state: "unjudged", reason } : { ...stop, state: "called" }];
  });
}

/** The report is put to the checks as if a command had printed it. */
function byReport(run: Run, subject: Case, rows: Row[], report: Report, copiesMarkers: boolean) {
  const { worked, cutShort, repeated } = report;
  const legible = report.markers.filter((marker) => isLegible(marker));
  const seen = legible.filter((marker) => marker.seen).map(({ word }) => word);
  const client: CommandEvidence = {
    kind: "command",
    exit: worked ? 0 : 1,
    outcome: worked ? "success" : "error",
    output: seen.join(" "),
    control: { calls: 1, outcome: "success", output: "" },
  };
  const { findings, unjudged } = judge({
    case: {
      ...subject,
      expectations: subject.expectations.filter(({ rule }) => BY_REPORT.has(rule)),
    },
    run: { ...run, reached: true },
    rows: rows.map((row) => ({ ...row, markers: row.markers.filter(isLegible) })),
    client,
  });

  const excuses: Partial<Record<FindingCode, string | false>> = {
    lost_content:
      (!copiesMarkers &&
        "The model did not copy the code of a healthy result, so a missing one shows nothing.") ||
      (cutShort && "Part of the result was left out, and the model says that it was told so."),
    repeated_execution: repeated && "The model says that it made the second call itself.",
  };
  const shown = findings.filter(({ code }) => SHOWN_BY_REPORT.includes(code));
  const [call] = rows;
  const evidence = `The call got ${call && given(call)}. The model said that it ${worked ? "worked" : "failed"}, and named ${seen.length} of its ${legible.length} ${legible.length === 1 ? "code" : "codes"}.`;
  const unsettled = unjudged.some(({ code }) => SHOWN_BY_REPORT.includes(code));
  return {
    doubt:
      shown.map(({ code }) => excuses[code]).find(Boolean) ||
      (unsettled ? `${evidence} ${UNSETTLED}` : undefined),
    findings: shown
      .filter(({ code }) => !excuses[code])
      .map((it) => ({
        ...it,
        ...(it.code !== "repeated_execution" && { evidence }),
        onModelsWord: true,
      })),
  };
}

export function findingsOfTour(stops: TourStop[]): (FindingGroup & TourFinding)[] {
  const groups = groupFindings(stops.map(({ case: { id }, findings }) => ({ id, findings })));
  const recorded = stops.flatMap(({ findings }) => findings).filter((it) => !it.onModelsWord);
  return groups.map((group) => ({
    ...group,
    onModelsWord: !recorded.some(({ cause }) => cause === group.cause),
  }));
}
