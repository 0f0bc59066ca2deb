import pMap from "p-map";
import type { ArmingInput, Facts, Run } from "../../worker/types.ts";
import type { Api } from "../api.ts";
import { type ClientCommand, type ClientResult, runClient } from "../process/client.ts";
import { unwindOnSignal } from "../process/exit.ts";
import { clientUrl } from "../target.ts";
import { Trials } from "../trials.ts";
import type { SweepCase } from "./cases.ts";

export interface Attempt {
  reached: boolean;
  client: ClientResult;
  facts: Facts;
  story: string[];
  rateLimited?: true;
}

/** A case with its first attempt spelled out, and all of them if there were several. */
export interface CaseResult extends Attempt {
  id: string;
  scenario: string;
  params: Record<string, unknown>;
  correctClient: string;
  spec: string;
  attempts?: Attempt[];
}

export const attemptsOf = <T>(result: T & { attempts?: T[] | undefined }): T[] =>
  result.attempts ?? [result];

interface Sweep {
  cases: SweepCase[];
  client: ClientCommand;
  concurrency: number;
  repeat: number;
  current: boolean;
  tools: ArmingInput["tools"];
  onAttempt(id: string, attempt: Attempt): void;
}

/** Runs the client once in a fresh run, and gathers what both ends saw. */
export async function attemptClient(
  api: Api,
  trials: Trials,
  arming: ArmingInput,
  client: ClientCommand,
): Promise<Attempt> {
  const { seen, run, rateLimited } = await trials.make(arming, (armed) =>
    runClient(client, clientUrl(api, armed)),
  );
  const { reached, facts, story } = run;
  return { reached, client: seen, facts, story, ...(rateLimited && { rateLimited }) };
}

export async function runSweep(api: Api, sweep: Sweep): Promise<CaseResult[]> {
  if (!sweep.current) return runCases(api, sweep);
  // A gateway that uses the account's URL must not be left with a fault.
  const saved = armingOf(await api.run("current"));
  return unwindOnSignal((signal) =>
    runCases(api, { ...sweep, concurrency: 1 }, signal).finally(() => api.use(saved)),
  );
}

async function runCases(api: Api, sweep: Sweep, signal?: AbortSignal): Promise<CaseResult[]> {
  const { cases, client, concurrency, repeat, current, tools } = sweep;
  const trials = new Trials(api, { current });
  const attempts = await pMap(
    cases.flatMap((each) => Array.from({ length: repeat }, () => each)),
    async ({ id, scenario, params }) => {
      const arming = { scenario, params, tools, label: `sweep ${id}` };
      const attempt = await attemptClient(api, trials, arming, client);
      sweep.onAttempt(id, attempt);
      return attempt;
    },
    { concurrency, signal },
  );
  return cases.flatMap(({ id, scenario, params, correctClient, spec }, index) => {
    const own = attempts.slice(index * repeat, (index + 1) * repeat);
    const notes = { correctClient, spec, ...(repeat > 1 && { attempts: own }) };
    return own.slice(0, 1).map((first) => ({ id, scenario, params, ...first, ...notes }));
  });
}

const armingOf = ({ scenario, params, script }: Run): ArmingInput =>
  scenario === "custom" ? { script } : { scenario, params, tools: script.server?.tools };
