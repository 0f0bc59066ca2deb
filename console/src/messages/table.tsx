import "./table.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import type { Observation } from "../../../worker/types.ts";
import { usePhone } from "../ui/hooks.ts";
import { Row } from "./row.tsx";
import { timingsOf } from "./timeline.ts";

const COLUMNS = [
  "Time",
  "Status",
  "Outcome",
  "Duration",
  "Method",
  "Scenario",
  "Revision",
  "Waterfall",
];

/** Older rows are fetched while this many are still left to scroll through. */
const READ_AHEAD = 200;

interface Props {
  rows: Observation[];
  selected: Observation | undefined;
  onSelect(row: Observation | undefined): void;
  onNearEnd(): void;
}

/** Only the rows in sight exist, so the length of the record does not matter. */
export function Table({ rows, selected, onSelect, onNearEnd }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const phone = usePhone();
  const height = phone ? 56 : 34;
  const headHeight = phone ? 0 : height;
  const timings = useMemo(() => timingsOf(rows), [rows]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    overscan: 6,
    scrollMargin: headHeight,
    scrollPaddingStart: headHeight,
  });
  const items = virtual.getVirtualItems();

  const nearEnd = (items.at(-1)?.index ?? 0) + READ_AHEAD >= rows.length;
  useEffect(() => {
    if (nearEnd && rows.length > 0) onNearEnd();
  }, [nearEnd, rows, onNearEnd]);

  // New rows come in on top. Someone who has scrolled down keeps their place.
  const newest = useRef(0);
  useLayoutEffect(() => {
    const added = rows.findIndex(({ seq }) => seq <= newest.current);
    newest.current = rows[0]?.seq ?? 0;
    if (added > 0 && scroller.current?.scrollTop) scroller.current.scrollTop += added * height;
  }, [rows, height]);

  // A row can take the focus only once it exists, which may be a scroll away.
  const wanted = useRef<number>(undefined);
  function focusWanted() {
    const row = scroller.current?.querySelector(`[data-seq="${wanted.current}"]`);
    if (!row) return;
    row.querySelector("button")?.focus({ preventScroll: true });
    wanted.current = undefined;
  }
  useLayoutEffect(focusWanted);

  function move(event: KeyboardEvent, from: number) {
    if (event.key === "Escape") return selected && onSelect(undefined);
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / height) - 1;
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -rows.length,
      End: rows.length,
    }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(rows.length - 1, from + step));
    const row = rows[index];
    wanted.current = row?.seq;
    virtual.scrollToIndex(index);
    focusWanted();
    if (row && selected) onSelect(row);
  }

  const tabStop =
    items.find(({ index }) => rows[index] === selected)?.index ?? virtual.range?.startIndex;
  return (
    <div className="scroller" ref={scroller}>
      <table className="record" aria-label="Messages" aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {COLUMNS.map((name) => (
              <th key={name} className={name.toLowerCase()}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ height: rows.length * height }}>
          {items.map(({ index }) => {
            const [row, timing] = [rows[index], timings[index]];
            if (!row || !timing) return null;
            return (
              <Row
                key={row.seq}
                {...{ row, timing, index }}
                top={index * height}
                selected={row === selected}
                tabStop={index === tabStop}
                endsBurst={timing.burst !== timings[index + 1]?.burst}
                onOpen={() => onSelect(row)}
                onKeyDown={(event) => move(event, index)}
              />
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
