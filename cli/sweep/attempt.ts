import type { ClientEvidence, Evidence, Transport } from "../../findings/types.ts";
import type { ArmingInput, Facts, Observation, Run } from "../../worker/types.ts";
import { type ModelUse, runWithModel, stepsOfAgent } from "../agents/run.ts";
import {
  type ClientCommand,
  type ClientResult,
  runClient,
  type SeenClient,
} from "../process/client.ts";
import { stdioCommand } from "../stdio/command.ts";
import { clientUrl } from "../target.ts";
import type { Trials } from "../trials.ts";
import { hideSecrets } from "./secrets.ts";

/** What both ends saw of one run of a client. It is small, and fit for a report. */
export interface Attempt {
  reached: boolean;
  client: ClientResult;
  facts: Facts;
  story: string[];
  rateLimited?: true;
}

/** All that there is to judge of it. Its evidence holds whole results, so it is not to be kept. */
export interface Sighting extends Pick<Evidence, "transport" | "leftRunning"> {
  attempt: Attempt;
  run: Run;
  rows: Observation[];
  evidence: ClientEvidence;
  reused?: boolean | undefined;
}

export interface Client extends ClientCommand {
  /** Runs once the run is armed, and before the client starts. */
  prepare?: (url: string) => Promise<void>;
  /** It asks a stand-in model, and that is what follows the plan. */
  model?: ModelUse;
  transport?: Transport;
  /** The case does not apply, and the client is not to be started. */
  skip?: boolean;
  /** On stdio: once the client has exited, see whether the server's process is still there. */
  watchLeaks?: boolean;
}

export const NOT_RUN: SeenClient = {
  result: { exit: 0, durationMs: 0, outcome: "not run" },
  evidence: { kind: "none" },
};

/** Runs the client once in a fresh run. Both `sweep` and `check` start their clients here. */
export async function attemptClient(
  trials: Trials,
  arming: ArmingInput,
  client: Client,
): Promise<Sighting> {
  const { api } = trials;
  const { model, plan, transport = "http" } = client;
  let leftRunning: boolean | undefined;
  const { seen, run, rows, rateLimited } = await trials.make(arming, async (armed) => {
    if (client.skip) return NOT_RUN;
    const url = clientUrl(api, armed);
    await client.prepare?.(url);
    const hide = await hideSecrets(api, url);
    const server = transport === "stdio" ? stdioCommand(url) : undefined;
    const afterExit = async () => {
      if (server && client.watchLeaks) leftRunning = await trials.processStays(armed);
    };
    const launch = { ...client, serverCommand: server?.path, afterExit };
    const running =
      model && plan
        ? runWithModel({ ...launch, plan }, model, url, hide)
        : runClient(launch, url, hide);
    return running.finally(server?.remove);
  });
  if (seen.evidence.kind === "agent")
    Object.assign(seen.result, stepsOfAgent(seen.evidence, run, rows));
  const { reached, facts, story } = run;
  return {
    attempt: { reached, client: seen.result, facts, story, ...(rateLimited && { rateLimited }) },
    run,
    rows,
    evidence: seen.evidence,
    reused: seen.reused,
    transport,
    leftRunning,
  };
}
