import type { Run } from "../../../worker/types.ts";
import type { Progress } from "../mcp/perform.ts";
import { beyondPosts } from "../mcp/reach.ts";
import { Button } from "../ui/button.tsx";
import { useTrials } from "./trial.tsx";

function describe({ state, status }: Progress): string {
  const got = status === undefined ? "got no response" : `got HTTP ${status}`;
  return {
    waiting: status === undefined ? "is waiting…" : `${got}, and is reading…`,
    answered: `${got}.`,
    broken: `${got}, and the connection failed.`,
    stopped: `${got}, and gave up.`,
  }[state];
}

/** What a person should know before they take the console's own call for a client's. */
function caveatOf({ script, reached, facts }: Run, method: string): string {
  const beyond = beyondPosts(script, method);
  if (beyond) return beyond;
  const effects = (script.rules ?? []).flatMap((rule) => rule.do);
  if (effects.some((it) => it.effect === "cut" && (it.at ?? "start") === "start"))
    return "When a connection closes unanswered, a browser may send again by itself: see the rows.";
  const counts = "That counts in this run: restart it to give your client the same start.";
  return facts.calls > 0 && !reached ? `No request has met the fault yet. ${counts}` : counts;
}

/** What the console's own call was given. The record never holds a body, so only this shows one. */
export function TrialReport({ run }: { run: Run }) {
  const { latest, stop, dismiss } = useTrials();
  if (latest?.runId !== run.id) return null;
  return (
    <div className="aside-line trial">
      <div>
        <p role="status">
          <strong>
            The console sent <code>{latest.method}</code> and {describe(latest)}
          </strong>{" "}
          {caveatOf(run, latest.method)}
        </p>
        {latest.body && (
          <details>
            <summary>Response body</summary>
            <textarea readOnly aria-label="Response body" rows={5} value={latest.body} />
          </details>
        )}
      </div>
      {latest.state === "waiting" && <Button onClick={stop}>Give up</Button>}
      <Button look="quiet" icon="close" aria-label="Dismiss the response" onClick={dismiss} />
    </div>
  );
}
