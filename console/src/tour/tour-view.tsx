import "../ui/lists.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { describeNoFinding, judgeTour, type TourStop } from "../../../findings/tour.ts";
import type { Run, ScenarioInfo } from "../../../worker/types.ts";
import { runQuery, runSearchQuery, scenariosQuery } from "../api/queries.ts";
import { request } from "../api/request.ts";
import { useRecord } from "../messages/use-record.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton, CopyField } from "../ui/copy.tsx";
import { Icon } from "../ui/icon.tsx";
import { Awaiting, Failure, Notice } from "../ui/notice.tsx";
import { Link, navigate, useSearch } from "../ui/router.tsx";
import { Checklist, Findings } from "./checklist.tsx";
import { TOUR_PROMPT } from "./prompt.ts";
import { tourReport } from "./report.ts";

const TOUR = "tour";

export function TourView() {
  const latest = useQuery(runSearchQuery({ case: TOUR, grouped: "false", limit: "1" }));
  const id = useSearch().get("run") ?? latest.data?.runs[0]?.id;
  const start = useMutation({
    mutationFn: () => request<Run>("POST", "/api/runs", { body: { scenario: TOUR } }),
    onSuccess: (run) => navigate(`/tour?run=${run.id}`),
  });
  if (!id && !latest.data) return <Awaiting query={latest} />;
  return (
    <div className="page">
      <div className="page-head">
        <h1>The tour</h1>
        <p>
          For a chat application or an IDE, which no command can start. Its model calls one tool for
          each fault, and says what it was told. Misfire keeps only yes or no of that.
        </p>
      </div>
      <div className="row">
        <Button
          look={id ? "plain" : "primary"}
          icon="play"
          busy={start.isPending}
          // The second click of a double click comes after a local server has answered the first.
          onClick={({ detail }) => detail < 2 && start.mutate()}
        >
          {id ? "Start a new tour" : "Start a tour"}
        </Button>
      </div>
      <Failure error={start.error} />
      {id && <LoadedTour key={id} id={id} />}
    </div>
  );
}

function LoadedTour({ id }: { id: string }) {
  const [run, catalog] = [useQuery(runQuery(id)), useQuery(scenariosQuery)];
  if (!run.data || !catalog.data) return <Awaiting query={run.data ? catalog : run} />;
  if (run.data.scenario !== TOUR) return <Notice tone="neutral">That run is no tour.</Notice>;
  return <Tour run={run.data} catalog={catalog.data} />;
}

const isOpen = ({ state }: TourStop) => state === "waiting" || state === "called";

function Tour({ run, catalog }: { run: Run; catalog: ScenarioInfo[] }) {
  const { record, snapshot } = useRecord(`run=${run.id}`);
  const { rows, loaded, hasOlder, error } = snapshot;
  // A stop is judged by all its rows, so none may be left unread.
  useEffect(
    () => void (hasOlder && rows.length > 0 && record.readOlder()),
    [hasOlder, rows, record],
  );
  const stops = useMemo(() => judgeTour(run, rows.toReversed(), catalog), [run, rows, catalog]);
  if (!loaded) return <Failure error={error} />;

  const done = stops.filter((stop) => !isOpen(stop)).length;
  const finished = done === stops.length;
  const noFinding = describeNoFinding(stops);
  const clients = [...new Set(rows.flatMap(({ caller }) => caller ?? []))];
  const report = `data:text/plain;charset=utf-8,${encodeURIComponent(tourReport(run, stops, clients))}`;
  return (
    <>
      {!finished && <Instructions run={run} begun={run.facts.calls > 0} />}
      <section className="stack">
        <div className="spread">
          <h2 aria-live="polite">
            {finished ? "The tour has ended" : `${done} of ${stops.length} done`}
          </h2>
          {done > 0 && (
            <a className="button" href={report} download="misfire-tour.txt">
              <Icon name="download" />
              Report
            </a>
          )}
        </div>
        {finished && stops.every(({ findings }) => findings.length === 0) && (
          <Notice tone={noFinding.isPass ? "good" : "neutral"}>{noFinding.text}</Notice>
        )}
        <Findings stops={stops} />
        <Checklist stops={stops} />
        <Link href={`/messages?run=${run.id}`}>What the client sent</Link>
      </section>
    </>
  );
}

function Instructions({ run, begun }: { run: Run; begun: boolean }) {
  if (run.endedAt !== null) return <Notice tone="neutral">This tour's run has been ended.</Notice>;
  return (
    <section className="card stack">
      <h2>Add this server as “misfire”, and paste the prompt</h2>
      <CopyField
        label="URL"
        value={run.url}
        secret
        hint="It needs no token. An application that connects from the internet needs a hosted copy, or a tunnel."
      />
      <div className="spread">
        <p className="muted">{TOUR_PROMPT}</p>
        <CopyButton what="the prompt" text={TOUR_PROMPT} />
      </div>
      {begun && (
        <Notice tone="info">
          If the conversation has stopped, reconnect and paste the prompt into a new one. It goes on
          from the next tool.
        </Notice>
      )}
    </section>
  );
}
