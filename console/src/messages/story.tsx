import { useQuery } from "@tanstack/react-query";
import type { Run } from "../../../worker/types.ts";
import { runQuery, scenariosQuery } from "../api/queries.ts";
import { hasCode } from "../api/request.ts";
import { formatCount, formatTime } from "../ui/format.ts";
import { Link } from "../ui/router.tsx";

const FIGURES = ["requests", "faults", "retries", "executions"] as const;

/** A line never breaks between a number and its unit. */
export const told = ({ story }: Run) => story.join(" ").replace(/(\d) (m?s)\b/g, "$1\u00a0$2");

/** Facts, beside what the scenario says of a correct client. The verdict is the reader's. */
export function Story({ runId }: { runId: string }) {
  const { data: run, error } = useQuery(runQuery(runId));
  const absence = hasCode(error, "not_found") ? "This run is no longer kept." : error?.message;
  return (
    <section className="story" aria-label="What your client did">
      <div>
        <div className="row">
          <h2>What your client did</h2>
          {run && (
            <p className="hint">
              in {run.current ? "the current run" : "the run"} of <code>{run.scenario}</code>
              {run.label && `, “${run.label}”`}, since {formatTime(run.createdAt)}.{" "}
              <Link href={`/runs?id=${run.id}`}>All about it</Link>
            </p>
          )}
        </div>
        <p className="told">{run ? told(run) : (absence ?? "Loading…")}</p>
        {run && <Expectation run={run} />}
      </div>
      {run && (
        <dl className="figures">
          {FIGURES.map((name) => (
            <div key={name}>
              <dt className="eyebrow">{name}</dt>
              <dd>{formatCount(run.facts[name])}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}

export function Expectation({ run }: { run: Run }) {
  const expected = useQuery(scenariosQuery)
    .data?.find(({ id }) => id === run.scenario)
    ?.cases.find(({ params }) => params.kind === run.params.kind)?.correctClient;
  return (
    expected && (
      <p className="muted">
        <strong>A correct client:</strong> {expected}
      </p>
    )
  );
}
