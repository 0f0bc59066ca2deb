import "./messages.css";
import { useEffect, useState } from "react";
import type { Run } from "../../../worker/types.ts";
import { TryButton } from "../armed/trial.tsx";
import { Button } from "../ui/button.tsx";
import { useDebounced, usePhone } from "../ui/hooks.ts";
import { Failure } from "../ui/notice.tsx";
import { Link, updateSearch, useSearch } from "../ui/router.tsx";
import { Details } from "./details.tsx";
import { filterOf } from "./filter.ts";
import { clearFilters, Filters } from "./filters.tsx";
import { Story } from "./story.tsx";
import { Table } from "./table.tsx";
import { Toolbar } from "./toolbar.tsx";
import { useRecord } from "./use-record.ts";

export function MessagesView({ run }: { run: Run }) {
  const search = useSearch();
  const filter = filterOf(search);
  const resolved = new URLSearchParams(filter);
  if (filter.get("run") === "current") resolved.set("run", run.id);
  const query = useDebounced(String(resolved), 150);
  const { record, snapshot } = useRecord(query);
  const { rows, loaded, error } = snapshot;

  const phone = usePhone();
  const [unfolded, setUnfolded] = useState(false);
  const seq = Number(search.get("row"));
  const selected = seq ? rows.find((row) => row.seq === seq) : undefined;
  // A link may name a row beyond the pages that are loaded.
  const isFurther = seq > 0 && snapshot.hasOlder && seq < (rows.at(-1)?.seq ?? 0);
  useEffect(
    () => void (isFurther && rows.length > 0 && record.readOlder()),
    [isFurther, rows, record],
  );

  return (
    <div className="messages">
      <h1 className="unseen">Messages</h1>
      <Story runId={filter.get("run") ?? "current"} />
      <Toolbar snapshot={snapshot} query={String(resolved)} onCleared={record.reload}>
        {phone && (
          <Button icon="filter" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {filter.size > 0 ? `Filters (${filter.size})` : "Filters"}
          </Button>
        )}
        {filter.size > 0 && (
          <Button look="quiet" icon="close" aria-label="Remove filters" onClick={clearFilters}>
            {!phone && "Remove filters"}
          </Button>
        )}
      </Toolbar>
      {(unfolded || !phone) && <Filters filter={filter} rows={rows} />}
      {error && (
        <div className="row trouble">
          <Failure error={error} />
          <Button onClick={record.reload}>Try again</Button>
        </div>
      )}
      <div className="split">
        {rows.length > 0 && (
          <Table
            // Rows have another height on a phone, and another filter starts from the top.
            key={`${phone} ${query}`}
            rows={rows}
            selected={selected}
            // Opening a row is a step that Back undoes. Moving on from it to another is not.
            onSelect={(row) =>
              updateSearch({ row: String(row?.seq ?? "") }, { replace: !!selected })
            }
            onNearEnd={record.readOlder}
          />
        )}
        {rows.length === 0 && !error && <Empty run={run} loaded={loaded} filtered={query !== ""} />}
        {selected && <Details row={selected} onClose={() => updateSearch({ row: "" })} />}
      </div>
    </div>
  );
}

function Empty({ run, loaded, filtered }: { run: Run; loaded: boolean; filtered: boolean }) {
  if (!loaded) return <p className="empty loading">Loading…</p>;
  return filtered ? (
    <div className="empty">
      <h2>No message matches</h2>
      <p className="muted">One that does will appear here as it arrives.</p>
    </div>
  ) : (
    <div className="empty">
      <h2>Waiting for a first request</h2>
      <p className="muted">
        <Link href="/">Connect a client</Link>, or let the console make a call.
      </p>
      <TryButton run={run} look="plain" />
    </div>
  );
}
