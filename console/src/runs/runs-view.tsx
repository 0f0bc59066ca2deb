import "../ui/lists.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import type { RunSearch } from "../../../worker/types.ts";
import { runSearchQuery } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { StatusTag } from "../ui/finding.tsx";
import { formatCount, formatGroup, formatTime, some } from "../ui/format.ts";
import { useDebounced } from "../ui/hooks.ts";
import { Awaiting, SeverityTag, Tag } from "../ui/notice.tsx";
import { Link, updateSearch, useSearch } from "../ui/router.tsx";
import { ReachedTag, RunPage } from "./run-page.tsx";
import { isOfSweep, NO_VERDICT } from "./verdict.tsx";

export function RunsView() {
  const id = useSearch().get("id");
  return id ? <RunPage key={id} id={id} /> : <RunList />;
}

function RunList() {
  const search = useSearch();
  const [text = "", group = "", status = "", cursor = ""] = ["q", "group", "status", "cursor"].map(
    (it) => search.get(it) ?? "",
  );
  const q = useDebounced(text, 150);
  const query = useQuery({
    ...runSearchQuery({ q, group, status, cursor }),
    placeholderData: keepPreviousData,
  });
  const found = query.data;
  const heading = useRef<HTMLHeadingElement>(null);
  function turnTo(cursor: string) {
    updateSearch({ cursor }, { replace: false });
    // This scrolls to the top too.
    heading.current?.focus();
  }
  return (
    <div className="page">
      <div className="page-head">
        {group && (
          <p>
            <Link href="/runs">All runs</Link>
          </p>
        )}
        <h1 ref={heading} tabIndex={-1}>
          {formatGroup(group) || "Runs"}
        </h1>
        <p role="status">{found && `${some(found.total, "run")}, newest first.`}</p>
      </div>
      <input
        type="search"
        aria-label="Search runs"
        placeholder="A case or a label"
        value={text}
        onChange={({ target }) => updateSearch({ q: target.value, cursor: "" })}
      />
      {isOfSweep({ group }) && (
        <div className="stack">
          <label className="row">
            <input
              type="checkbox"
              checked={status === "findings"}
              onChange={({ target }) =>
                updateSearch({ status: target.checked ? "findings" : "", cursor: "" })
              }
            />
            Only runs with findings
          </label>
          <p className="hint">{NO_VERDICT}</p>
        </div>
      )}
      {!found && <Awaiting query={query} />}
      {found && found.runs.length > 0 && (
        <ul className="card lines">
          {found.runs.map((run) => (
            <li key={run.id}>
              {run.standsFor > 1 ? <GroupLine run={run} /> : <RunLine run={run} />}
            </li>
          ))}
        </ul>
      )}
      <div className="row">
        {cursor && <Button onClick={() => turnTo("")}>Newest</Button>}
        {found?.nextCursor && <Button onClick={() => turnTo(found.nextCursor ?? "")}>Older</Button>}
      </div>
    </div>
  );
}

type Found = { run: RunSearch["runs"][number] };

function GroupLine({ run: { group, standsFor, createdAt } }: Found) {
  return (
    <Link href={`/runs?${new URLSearchParams({ group: group ?? "" })}`}>
      <strong>{formatGroup(group ?? "")}</strong>
      <Tag tone="info">{formatCount(standsFor)} runs</Tag>
      <p className="under hint">The last at {formatTime(createdAt)}</p>
    </Link>
  );
}

function RunLine({ run }: Found) {
  const { id, label, current, createdAt, endedAt, requests, mistakes, verdict } = run;
  // The label is last, since it may turn the direction of what follows.
  const about = [formatTime(createdAt), some(requests, "request"), endedAt && "ended", label];
  return (
    <Link href={`/runs?id=${id}`}>
      <strong>{run.case}</strong>
      {current && <Tag tone="info">Current</Tag>}
      {mistakes > 0 && <Tag tone="bad">{some(mistakes, "mistake")}</Tag>}
      {verdict ? <StatusTag status={verdict.status} /> : <ReachedTag reached={run.reached} />}
      {verdict?.findings.map(({ cause, title, severity }) => (
        <p key={cause} className="under">
          <SeverityTag severity={severity} /> {title}
        </p>
      ))}
      <p className="under hint">{about.filter(Boolean).join(" · ")}</p>
    </Link>
  );
}
