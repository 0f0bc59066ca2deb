import "./armed.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Run } from "../../../worker/types.ts";
import { liveFeed } from "../api/live-feed.ts";
import { CUSTOM, scriptsQuery, titlesQuery } from "../api/queries.ts";
import { scenarioHref } from "../scenarios/entries.ts";
import { Button } from "../ui/button.tsx";
import { useDraft } from "../ui/drafts.ts";
import { Icon } from "../ui/icon.tsx";
import { Failure } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { endRun, RESTARTED, type Restarted, restartRun } from "./arm.ts";
import { reasonToReconnect } from "./reconnect.ts";
import { isSpent } from "./spent.ts";
import { TryButton } from "./trial.tsx";
import { TrialReport } from "./trial-report.tsx";

const SPENT = "Its faults have struck. Restart to arm them again.";

export function ArmedBar({ run }: { run: Run }) {
  const scenarios = useQuery(titlesQuery).data;
  const title =
    scenarios && (scenarios.find(({ id }) => id === run.scenario)?.title ?? "Your script");
  const change = useMutation({ mutationFn: (act: (run: Run) => Promise<void>) => act(run) });
  const { reset } = change;
  useEffect(() => liveFeed.subscribe(({ type }) => type === "opened" && reset()), [reset]);
  const ended = run.endedAt !== null;
  const spent = !ended && isSpent(run);
  const params = Object.entries(run.params)
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("  ");
  const note = ended ? "Requests get 410 until you restart." : spent ? SPENT : undefined;

  return (
    <section className="armed" aria-label="Current run" data-ended={ended || spent}>
      <div className="armed-line">
        <span className="armed-state">
          <Icon name={ended || spent ? "stop" : "bolt"} />
          <span>{ended ? "Ended" : spent ? "Used up" : "Armed"}</span>
        </span>
        <p className="armed-what">
          <Link href={scenarioHref(run.scenario)}>{title ?? run.scenario}</Link>
          <code title={params}>
            {run.scenario}
            <span className="armed-params">{`  ${note ?? params}`}</span>
          </code>
        </p>
        <div className="row">
          <Button icon="restart" busy={change.isPending} onClick={() => change.mutate(restartRun)}>
            Restart
          </Button>
          <Button icon="stop" busy={ended} onClick={() => change.mutate(endRun)}>
            End
          </Button>
          <TryButton run={run} />
        </div>
      </div>
      <Failure error={change.error} />
      {!ended && <OldText run={run} />}
      <Advice run={run} />
      <TrialReport run={run} />
    </section>
  );
}

/** A run keeps its own copy of a saved script, and so does its restart. */
function OldText({ run }: { run: Run }) {
  const [restarted] = useDraft<Restarted>(RESTARTED);
  const name = restarted?.run === run.id ? restarted.scenario : run.scenario;
  const scripts = useQuery({ ...scriptsQuery, enabled: name.startsWith(CUSTOM) }).data;
  const saved = scripts?.find(({ scenario }) => scenario === name);
  if (!saved || (name === run.scenario && saved.savedAt <= run.createdAt)) return null;
  return (
    <div className="aside-line">
      <p>
        <mark>This run has the old text</mark>, and not what{" "}
        <Link href={scenarioHref(name)}>{name}</Link> is now.
      </p>
    </div>
  );
}

/** Speaks when the current run gives way to another, whether here, in the CLI or by the API. */
function Advice({ run }: { run: Run }) {
  const [seen, setSeen] = useState<{ run: Run; before?: Run }>({ run });
  if (seen.run !== run) {
    // Until a client has connected anew, it still holds what it learnt in the run before.
    const isOwed =
      seen.before &&
      seen.run.facts.handshakes === 0 &&
      reasonToReconnect(seen.before.script, run.script);
    const keeps = seen.run.id === run.id || isOwed;
    setSeen({ run, before: keeps ? seen.before : seen.run });
  }
  const { before } = seen;
  const reason = before && reasonToReconnect(before.script, run.script);
  // Once a client has been here, the advice has been taken or is too late.
  const stale = run.endedAt !== null || (reason ? run.facts.handshakes : run.facts.requests) > 0;

  return (
    <div role="status">
      {before && !stale && (
        <div className="aside-line">
          <p>
            <strong>A new run has started.</strong>{" "}
            {reason ? (
              <>
                <mark>Reconnect your client</mark>: {reason}.
              </>
            ) : (
              "A connected client meets it on its next request."
            )}
          </p>
          <Button look="quiet" icon="close" aria-label="Dismiss" onClick={() => setSeen({ run })} />
        </div>
      )}
    </div>
  );
}
