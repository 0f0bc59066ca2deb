import { useQuery } from "@tanstack/react-query";
import type { Run } from "../../../worker/types.ts";
import { runQuery } from "../api/queries.ts";
import { Mistakes } from "../messages/mistakes.tsx";
import { OutcomeTags } from "../messages/row.tsx";
import { Expectation, told } from "../messages/story.tsx";
import { useRecord } from "../messages/use-record.ts";
import { methodOf } from "../messages/vocabulary.ts";
import { Warnings } from "../scenarios/issues.tsx";
import { formatCount, formatGroup, formatTime } from "../ui/format.ts";
import { Awaiting, Failure, Tag } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { RunVerdict } from "./verdict.tsx";

/** Messages has room for the rest. */
const ROWS_SHOWN = 50;

export function ReachedTag({ reached }: { reached: boolean }) {
  return <Tag tone={reached ? "fault" : "neutral"}>{reached ? "Reached" : "Not reached"}</Tag>;
}

export function RunPage({ id }: { id: string }) {
  const query = useQuery(runQuery(id));
  const run = query.data;
  if (!run) return <Awaiting query={query} />;
  const { scenario, params, label, group, createdAt, endedAt, facts } = run;
  return (
    <div className="page">
      <div className="page-head">
        <p>
          <Link href={group ? `/runs?${new URLSearchParams({ group })}` : "/runs"}>
            {group ? formatGroup(group) : "All runs"}
          </Link>
        </p>
        <h1>{[scenario, params.kind].filter(Boolean).join(":")}</h1>
        <p>
          {label && (
            <>
              “<bdi>{label}</bdi>”.{" "}
            </>
          )}
          Started at {formatTime(createdAt)}
          {endedAt && `, and ended at ${formatTime(endedAt)}`}.
        </p>
      </div>
      <RunVerdict run={run} />
      <section className="card stack">
        <div className="spread">
          <h2>What the client did</h2>
          <ReachedTag reached={run.reached} />
        </div>
        <p>{told(run)}</p>
        <Expectation run={run} />
        {run.reports.length > 0 && (
          <Link href={`/tour?run=${run.id}`}>The checklist of this tour</Link>
        )}
      </section>
      <Warnings warnings={run.warnings} lead="The script" />
      <Rules run={run} />
      <Rows run={run.id} mistakes={Object.keys(facts.mistakes)} />
    </div>
  );
}

function Rules({ run: { script, rules } }: { run: Run }) {
  if (rules.length === 0) return null;
  const lines = (script.rules ?? []).map((rule, place) => ({ ...rule, ...rules[place], place }));
  return (
    <section className="stack">
      <h2>Rules</h2>
      <ul className="card lines">
        {lines.map(({ when, do: effects, place, matched = 0, fired = 0 }) => (
          <li key={place}>
            <div>
              <strong>{effects.map(({ effect }) => effect).join(", ")}</strong>
              <Tag tone={fired > 0 ? "fault" : "neutral"}>
                Matched {formatCount(matched)}, fired {formatCount(fired)}
              </Tag>
              <code className="under muted">{JSON.stringify(when)}</code>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Rows({ run, mistakes }: { run: string; mistakes: string[] }) {
  const { rows, loaded, error } = useRecord(`run=${run}`).snapshot;
  const revision = rows.find((row) => row.mistakes.length > 0)?.revision ?? null;
  return (
    <>
      {mistakes.length > 0 && (
        <section className="stack">
          <h2>Mistakes</h2>
          <Mistakes row={{ mistakes, revision }} />
        </section>
      )}
      <section className="stack">
        <div className="spread">
          <h2>{rows.length > ROWS_SHOWN ? `The newest ${ROWS_SHOWN} messages` : "Messages"}</h2>
          <Link href={`/messages?run=${run}`}>All of them, with their timing</Link>
        </div>
        <Failure error={error} />
        {loaded && rows.length === 0 && <p className="muted">The record has none.</p>}
        {rows.length > 0 && (
          <ul className="card lines">
            {rows.slice(0, ROWS_SHOWN).map((row) => (
              <li key={row.seq}>
                <Link href={`/messages?run=${run}&row=${row.seq}`}>
                  <code className="muted">{formatTime(row.at, { precise: true })}</code>
                  <strong>{methodOf(row)}</strong>
                  {row.name && <code className="muted">{row.name}</code>}
                  <span className="row last">
                    {row.status && <code className="muted">{row.status}</code>}
                    <OutcomeTags row={row} />
                  </span>
                </Link>
              </li>
            ))}
          </ul>
        )}
      </section>
    </>
  );
}
