import type { ClientEvidence } from "../../findings/types.ts";
import type { ArmingInput, Facts, Run } from "../../worker/types.ts";
import { type ClientCommand, type ClientResult, runClient } from "../process/client.ts";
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

export interface Client extends ClientCommand {
  /** Runs once the run is armed, and before the client starts. */
  prepare?(url: string): Promise<void>;
}

/** Runs the client once in a fresh run. Both `sweep` and `check` start their clients here. */
export async function attemptClient(
  trials: Trials,
  arming: ArmingInput,
  client: Client,
): Promise<{ attempt: Attempt; run: Run; evidence: ClientEvidence }> {
  const { api } = trials;
  const { seen, run, rateLimited } = await trials.make(arming, async (armed) => {
    const url = clientUrl(api, armed);
    await client.prepare?.(url);
    return runClient(client, url, await hideSecrets(api, url));
  });
  const { reached, facts, story } = run;
  return {
    attempt: { reached, client: seen.result, facts, story, ...(rateLimited && { rateLimited }) },
    run,
    evidence: seen.evidence,
  };
}
