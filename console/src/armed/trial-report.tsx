import type { Run } from "../../../worker/types.ts";
import type { Progress } from "../mcp/perform.ts";
import { Button } from "../ui/button.tsx";
import { caveatOf } from "./caveat.ts";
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
          {caveatOf(run.script, latest.method)}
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
