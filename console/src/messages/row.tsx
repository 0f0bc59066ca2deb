import type { KeyboardEvent } from "react";
import type { Observation } from "../../../worker/types.ts";
import { formatDuration, formatTime } from "../ui/format.ts";
import { useNow } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { Tag } from "../ui/notice.tsx";
import type { Timing } from "./timeline.ts";
import { methodOf, OUTCOMES, toneOf } from "./vocabulary.ts";

/** An axis is never shorter, so that an answer in 2 ms does not look like a wait. */
const SHORTEST_AXIS_MS = 250;

interface Props {
  row: Observation;
  timing: Timing;
  index: number;
  top: number;
  selected: boolean;
  /** Tab stops at one row only. The arrow keys reach the others. */
  tabStop: boolean;
  /** The row below is on another time axis. */
  endsBurst: boolean;
  onOpen(): void;
  onKeyDown(event: KeyboardEvent): void;
}

export function Row({ row, timing, index, top, selected, tabStop, endsBurst, ...on }: Props) {
  const now = useNow(row.durationMs === null || timing.burst.open);
  const elapsed = row.durationMs ?? Math.max(0, now - timing.start);
  return (
    <tr
      aria-rowindex={index + 2}
      aria-current={selected}
      data-seq={row.seq}
      data-tone={toneOf(row)}
      data-ends-burst={endsBurst}
      style={{ translate: `0 ${top}px` }}
    >
      <td className="time">
        <button
          type="button"
          tabIndex={tabStop ? 0 : -1}
          onClick={on.onOpen}
          onKeyDown={on.onKeyDown}
        >
          {formatTime(row.at, { precise: true })}
          <span className="unseen">, open {methodOf(row)}</span>
        </button>
      </td>
      <td className="status">{row.status ?? "–"}</td>
      <td className="outcome">
        <OutcomeTags row={row} />
      </td>
      <td className="duration">{formatDuration(elapsed)}</td>
      <td className="method">
        {methodOf(row)} <span className="muted">{row.name}</span>
      </td>
      <td className="scenario">{row.scenario}</td>
      <td className="revision">{row.revision ?? "–"}</td>
      <td className="waterfall">
        <Waterfall timing={timing} elapsed={elapsed} now={now} />
      </td>
    </tr>
  );
}

export function OutcomeTags({ row }: { row: Observation }) {
  return (
    <>
      <Tag tone={toneOf(row)}>{OUTCOMES[row.outcome].name}</Tag>
      {row.faults.length > 0 && (
        <span className="fault-label">
          <Icon name="bolt" />
          <span className="unseen">Injected: </span>
          <span>{row.faults.join(", ")}</span>
        </span>
      )}
      {row.mistakes.length > 0 && <Tag tone="bad">mistake</Tag>}
      {row.cancelled && <span className="hint">cancelled</span>}
    </>
  );
}

function Waterfall({ timing, elapsed, now }: { timing: Timing; elapsed: number; now: number }) {
  const { burst, start, failedAt } = timing;
  const end = Math.max(burst.end, burst.open ? now : 0, burst.start + SHORTEST_AXIS_MS);
  const share = (ms: number) => `${(100 * ms) / (end - burst.start)}%`;
  const span = (from: number, to: number) => ({
    left: share(from - burst.start),
    width: share(Math.min(to, end) - from),
  });
  const late = start - burst.start > (end - burst.start) / 2;
  return (
    <div className="track">
      {failedAt !== undefined && (
        <span className="gap" data-late={late} style={span(failedAt, start)}>
          <span>
            <span className="unseen">Sent again after </span>
            {formatDuration(start - failedAt)}
          </span>
        </span>
      )}
      <span className="bar" style={span(start, start + elapsed)} />
    </div>
  );
}
