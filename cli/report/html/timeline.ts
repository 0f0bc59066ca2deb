import { BASIS_NAMES } from "../../../core/codes.ts";
import { mistakeOf, mistakeSpec } from "../../../core/mistakes.ts";
import type { AttemptResult, Row, StepSummary } from "../../attempt/result.ts";
import { type Markup, markup } from "../../markup.ts";
import { some } from "../../terminal.ts";
import { clauseLink, duration } from "./parts.ts";

/** A step of the client's, or a request that the server saw. */
interface Entry {
  side: "step" | "request";
  /** In milliseconds since 1970. */
  start: number;
  durationMs: number;
  /** Amber means that the fault was injected, as in the console. */
  tone: "good" | "bad" | "fault" | "neutral";
  what: Markup;
  outcome: string;
  remarks: (Markup | false)[];
}

/** The client's steps with the requests that each one made, in the order in which they began. */
export function timeline({ rows, rowsOmitted, client }: AttemptResult, caption: string) {
  const entries = [
    ...(client.steps ?? []).filter(isWorthALine).map(stepEntry),
    ...rows.map((row) => requestEntry(row, rows)),
  ].sort((a, b) => a.start - b.start);
  const origin = entries[0]?.start;
  if (origin === undefined) return false;
  const span = Math.max(1, ...entries.map(({ start, durationMs }) => start + durationMs - origin));
  const percent = (ms: number) => ((100 * ms) / span).toFixed(1);

  const lines = entries.map(
    ({ side, start, durationMs, tone, what, outcome, remarks }) => markup`
<tr class="${side}" data-tone="${tone}"><td class="at">${duration(start - origin)}</td><td class="what">${what}${remarks.map((remark) => remark && markup`<p>${remark}</p>`)}</td><td class="outcome">${outcome.replaceAll("_", " ")} <span class="muted">${duration(durationMs)}</span></td><td class="span"><span style="margin-left:${percent(start - origin)}%;width:${percent(durationMs)}%"></span></td></tr>`,
  );
  return markup`<table class="timeline">
<caption>${caption}${rowsOmitted && markup` <span class="muted">(${some(rowsOmitted, "request")} in the middle left out)</span>`}</caption>
<thead><tr><th scope="col" class="at">At</th><th scope="col">Step or request</th><th scope="col" class="outcome">Outcome</th><th scope="col" class="span">Span</th></tr></thead>
<tbody>${lines}
</tbody>
</table>`;
}

/** A pause shows as a gap between the others. */
const isWorthALine = (step: StepSummary) => step.do !== "pause" || step.outcome !== "success";

function stepEntry(step: StepSummary): Entry {
  const { tool, outcome, startedAt, durationMs, listed, error } = step;
  return {
    side: "step",
    start: startedAt,
    durationMs,
    tone: outcome === "unsupported" ? "neutral" : outcome === "success" ? "good" : "bad",
    what: markup`<strong>Client: ${step.do}</strong> ${tool && markup`<code class="muted">${tool}</code>`}`,
    outcome: listed === undefined ? outcome : some(listed, "name"),
    remarks: [error !== undefined && markup`<samp>${error}</samp>`],
  };
}

function requestEntry(row: Row, rows: Row[]): Entry {
  const { method, httpMethod, name, status, outcome, errorCode, faults, retryOf, retryGapMs } = row;
  // A request's `seq` counts those of the whole account, so here they are numbered afresh.
  const numberOf = (seq: number) => rows.findIndex((each) => each.seq === seq) + 1;
  const original = retryOf !== null && numberOf(retryOf);
  const sound = ["result", "accepted", "input_required", "pending"].includes(outcome);
  return {
    side: "request",
    start: Date.parse(row.at),
    durationMs: row.durationMs ?? 0,
    tone: faults.length > 0 ? "fault" : sound ? "neutral" : "bad",
    what: markup`<span class="muted">#${numberOf(row.seq)}</span> <code>${method ?? httpMethod}</code> ${name !== null && markup`<code class="muted">${name}</code>`}`,
    outcome: [status, outcome, errorCode].filter((part) => part !== null).join(" "),
    remarks: [
      faults.length > 0 &&
        markup`<span class="badge" data-badge="fault">fault</span> ${faults.join(", ")}`,
      original !== false &&
        markup`↻ Retry of ${original > 0 ? `#${original}` : "an earlier request"}, after ${duration(retryGapMs ?? 0)}`,
      row.executed === true && markup`The tool ran.`,
      row.cancelled && markup`The client gave up on it.`,
      ...row.mistakes.map((code) => mistakeRemark(code, row.revision)),
    ],
  };
}

function mistakeRemark(code: string, revision: string | null) {
  const label = markup`<span class="badge" data-badge="mistake">mistake</span>`;
  const mistake = mistakeOf(code);
  if (!mistake) return markup`${label} <code>${code}</code>`;
  const { title, basis, excuse } = mistake;
  return markup`${label} The client ${title} (${BASIS_NAMES[basis]}, ${clauseLink(mistakeSpec(code, revision))}). ${excuse}`;
}
