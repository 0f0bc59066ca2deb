/** What the healthy case tells of a client: whether it works at all, and what can be seen of it. */

import type { Judgement } from "../../findings/finding.ts";
import { isMessage } from "../../findings/rows.ts";
import { upstreamFailed } from "../../findings/run.ts";
import type { Observation } from "../../worker/types.ts";
import type { Attempt } from "./attempt.ts";
import { HEALTHY } from "./cases.ts";
import type { Diagnosis, Launcher } from "./launcher.ts";

export const NO_MARKERS =
  "The command fails when a result has a marker in it, so results have none, and lost content cannot show.";

const UPSTREAM_GAVE_NONE = `It died, timed out or could not be reached: try "misfire call" with the same --upstream and --tool.`;
/** A client that gives up sooner than this has not waited for the upstream. */
const SLOW_MS = 1000;

interface Verdict extends Omit<Diagnosis, "failure"> {
  /** Why nothing could be learnt, alone and as a whole message. */
  failure?: { reason: string; message: string };
}

export function diagnose(launcher: Launcher, healthy: Attempt, judgement?: Judgement): Verdict {
  if (healthy.summary.rateLimited) return {};
  const { failure = lossIn(judgement), ...rest } = launcher.diagnose(
    healthy.summary,
    healthy.recording,
  );
  const ofUpstream = upstreamFailed(healthy)
    ? UPSTREAM_GAVE_NONE
    : failure && slowUpstream(healthy);
  const reason = ofUpstream ?? failure;
  if (reason === undefined) return rest;
  const lead = ofUpstream
    ? `The upstream failed in ${HEALTHY}, so no other case was run.`
    : `The ${healthy.transcript.subject ?? "client"} failed ${HEALTHY}, where the server is healthy, so no other case was run.`;
  return { failure: { reason, message: `${lead} ${reason}` } };
}

/** A client that loses part of a healthy answer would seem to lose it in every case. */
function lossIn(judgement: Judgement | undefined): string | undefined {
  const loss = judgement?.findings.find(({ code }) =>
    ["lost_content", "lost_tools"].includes(code),
  );
  return (
    loss && `${loss.evidence} Have the driver return everything that the application would get.`
  );
}

function slowUpstream({ run, rows }: Attempt): string | undefined {
  if (!run.script.server?.upstream) return undefined;
  const isSlow = ({ outcome, durationMs }: Observation) =>
    outcome === "pending" || (outcome === "no_answer" && (durationMs ?? 0) >= SLOW_MS);
  const slow = rows.filter(isMessage).find(isSlow);
  return (
    slow &&
    `It had not answered ${slow.method} when the client gave up. Choose a --tool or an --arg that is answered within a second, or give a longer --request-timeout.`
  );
}
