/** One stop of a tour is seen through the record, and through the model's yes or no on its call. */

import type { Marker } from "../../core/marker.ts";
import type { Report } from "../../core/tour-report.ts";
import { endOf, given, isCall, isFaulted, type Row, startOf } from "../rows.ts";
import type { Run } from "../run.ts";
import type { Step, Transcript } from "../transcript.ts";
import { fromRecord } from "./record.ts";
import { wholeStep } from "./steps.ts";

export interface StopRecord {
  run: Run;
  tool: string;
  /** From the first call of the stop's tool until the first of the next stop's. */
  rows: Row[];
  report: Report | undefined;
  /** The model named the marker of the healthy result, so a missing one means something. */
  copiesMarkers: boolean;
  /** How long the model took to report on the healthy result. */
  thinkingMs: number;
}

/** A model that takes this much longer than usual may well have been kept waiting by its client. */
const LONGEST_THOUGHT_MS = 20_000;

/** A model cannot read a word out of base64. */
const isLegible = ({ part }: Marker) => part !== "image" && part !== "audio" && part !== "blob";

/** The time from a stop's answer to the model's next call, which is its report. */
export function gapToReport(rows: Row[], tool: string): number | undefined {
  const last = rows.findLast((row) => isCall(row) && row.name === tool);
  const next = last && rows.find((row) => isCall(row) && row.seq > last.seq);
  return next && Math.max(0, startOf(next) - Math.min(endOf(last), startOf(next)));
}

export function fromTour(stop: StopRecord): Transcript {
  const { run, tool, report, copiesMarkers } = stop;
  const rows = inOneConversation(stop).map((row) => ({
    ...row,
    markers: row.markers.filter(isLegible),
  }));
  const recorded = fromRecord({ run: { ...run, reached: true }, rows }, 1);
  const own = recorded.rows.filter((row) => !isCall(row) || row.name === tool);
  const common = {
    ...recorded,
    // A model's yes or no holds none of the client's words, and nobody gives the client a timeout.
    exempt: ["model", "errors", "openingError", "close"] satisfies Transcript["exempt"],
  };
  if (!report) return { ...common, steps: [wholeStep(own, { outcome: "unclear", end: Infinity })] };

  const legible = report.markers.filter((marker) => isLegible(marker));
  const seen = legible.filter((marker) => marker.seen).map(({ word }) => word);
  const calls = own.filter(isCall);
  const last = calls.at(-1);
  const step = wholeStep(calls, {
    outcome: report.worked ? "success" : "error",
    // What the model took to think is no wait of the client's.
    end: last ? endOf(last) + waitedMs(stop, report) : 0,
    timedOut: report.timedOut === true,
    runs: report.repeated ? calls.length : 1,
    result: seen.join(" "),
    account: `The call got ${last && given(last)}. The model said that it ${report.worked ? "worked" : "failed"}, and named ${seen.length} of its ${legible.length} ${legible.length === 1 ? "code" : "codes"}.`,
  } satisfies Partial<Step>);
  const results =
    (!copiesMarkers &&
      "The model did not copy the code of a healthy result, so a missing one shows nothing.") ||
    (report.cutShort && "Part of the result was left out, and the model says that it was told so.");
  return {
    ...common,
    steps: [step],
    exempt: [...common.exempt, "characters"],
    unseen: {
      moreCalls: "The record has no later call that shows a recovery.",
      timeout: "The client's timeout is not known.",
      ...(results && { results }),
    },
  };
}

/** The model's word that nothing timed out covers a usual delay of its own, and no more. */
function waitedMs({ rows, tool, thinkingMs }: StopRecord, { timedOut }: Report): number {
  const beyondUsual = Math.max(0, (gapToReport(rows, tool) ?? 0) - (timedOut ? 0 : thinkingMs));
  return timedOut === false && beyondUsual < LONGEST_THOUGHT_MS ? 0 : beyondUsual;
}

/**
 * When a client stays dead, the person reconnects it, and that is no recovery of its own. So the
 * rows end at a later call that was turned away and never sent again with success.
 */
function inOneConversation({ rows, tool }: StopRecord): Row[] {
  const struck = rows.findIndex(isFaulted);
  const succeeds = (row: Row): boolean =>
    row.outcome === "result" ||
    rows.some((it) => it.retryOf === row.seq && isPrompt(it) && succeeds(it));
  const dead = rows.findIndex(
    (row, place) =>
      struck !== -1 &&
      place > struck &&
      isCall(row) &&
      row.name !== tool &&
      row.outcome === "http_error" &&
      !succeeds(row),
  );
  return dead === -1 ? rows : rows.slice(0, dead + 1);
}

/** A person takes longer than this to reconnect and paste the prompt again. */
const OWN_RETRY_MS = 5000;

const isPrompt = ({ retryGapMs }: Row) => (retryGapMs ?? 0) < OWN_RETRY_MS;
