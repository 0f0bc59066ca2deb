import type { Plan } from "../../core/plan.ts";
import { type Recording, transcribe } from "../../findings/from/index.ts";
import type { Transcript } from "../../findings/transcript.ts";
import type { ArmingInput, Observation, Run } from "../../worker/types.ts";
import { requireRoom } from "../process/temporary.ts";
import { hideSecrets } from "../secrets/run.ts";
import { stdioCommand } from "../stdio/command.ts";
import { clientUrl } from "../target.ts";
import type { Exchange } from "../wire/tap.ts";
import type { Job, Launcher } from "./launcher.ts";
import type { AttemptSummary } from "./result.ts";
import type { Runs } from "./runs.ts";
import { merged } from "./stalls.ts";
import { countSentIn } from "./turns.ts";

/** One run of a client, with all that there is to judge. It holds whole results, so let it go. */
export interface Attempt {
  summary: AttemptSummary;
  run: Run;
  rows: Observation[];
  exchanges: Exchange[] | undefined;
  recording: Recording;
  transcript: Transcript;
  /** Its process had served another case. */
  reused: boolean;
}

export interface AttemptOptions extends Pick<Job, "fresh" | "onBackoff" | "isolation"> {
  arming: ArmingInput;
  plan: Plan;
  /** The same client on a healthy server, which is how its conduct here is read. */
  healthy?: Recording | "itself" | undefined;
  /** On stdio: once the client has exited, see whether the server's process is still there. */
  watchLeaks?: boolean;
  /** Runs once the run is armed, and before the client starts. */
  prepare?: ((url: string) => Promise<void>) | undefined;
}

/** Arms a fresh run, starts the client, and collects what both ends saw. */
export async function attempt(
  runs: Runs,
  launcher: Launcher,
  { arming, healthy, watchLeaks, prepare, ...job }: AttemptOptions,
): Promise<Attempt> {
  const { api } = runs;
  const { transport } = launcher;
  const second = launcher.lacks.healthyServer ? undefined : await runs.healthyRun();
  const healthyUrl = second && clientUrl(api, second);
  const making = runs.make(arming, async (armed) => {
    const url = clientUrl(api, armed);
    await prepare?.(url);
    const hide = await hideSecrets(api, url, healthyUrl);
    const server = transport === "stdio" ? stdioCommand(url) : undefined;
    const leftRunning = server && watchLeaks ? () => runs.processStays(armed) : undefined;
    const countSent = countSentIn(api, armed.id);
    const oauth = armed.script.server?.oauth !== undefined;
    const addresses = { url, healthyUrl, serverCommand: server?.path };
    return launcher
      .run({ ...job, ...addresses, oauth, hide, leftRunning, countSent })
      .finally(server?.remove);
  });
  const collected = await making.finally(requireRoom);
  const { seen, run, rows, rateLimited, clockOffsetMs, exchanges } = collected;
  const stalls = merged([...collected.stalls, ...(seen.stalls ?? [])]);
  const isIgnored = second && job.isolation && (await api.run(second.id)).facts.requests === 0;
  const recording = {
    ...{ run, rows, transport, clockOffsetMs, stalls, client: seen.evidence },
    ...(isIgnored && { ignoresHealthyServer: true }),
  };
  const transcript = transcribe(recording, healthy === "itself" ? recording : healthy);
  const { reached, facts, story } = run;
  const client = seen.result(transcript.steps);
  const summary = {
    runId: run.id,
    reached,
    client,
    facts,
    story,
    ...(rateLimited && { rateLimited }),
  };
  return { summary, run, rows, exchanges, recording, transcript, reused: seen.reused ?? false };
}

/** What stands for an attempt at a case whose client is not started. */
export async function unattempted(runs: Runs, arming: ArmingInput): Promise<AttemptSummary> {
  const { id: runId, reached, facts, story } = (await runs.make(arming, async () => {})).run;
  return { runId, reached, client: { exit: 0, durationMs: 0, outcome: NOT_RUN }, facts, story };
}

export const NOT_RUN = "not run";
