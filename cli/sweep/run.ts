import pMap from "p-map";
import type { ArmingInput } from "../../worker/types.ts";
import type { Api } from "../api.ts";
import type { ClientCommand } from "../process/client.ts";
import { type Trials, withTrials } from "../trials.ts";
import { type Attempt, attemptClient } from "./attempt.ts";
import type { SweepCase } from "./cases.ts";

export type { Attempt };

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

export const runSweep = (api: Api, sweep: Sweep) =>
  withTrials(api, sweep, (trials) => runCases(trials, sweep));

async function runCases(trials: Trials, sweep: Sweep): Promise<CaseResult[]> {
  const { cases, client, concurrency, repeat, current, tools } = sweep;
  const attempts = await pMap(
    cases.flatMap((each) => Array.from({ length: repeat }, () => each)),
    async ({ id, scenario, params }) => {
      const arming = { scenario, params, tools, label: `sweep ${id}` };
      const { attempt } = await attemptClient(trials, arming, client);
      sweep.onAttempt(id, attempt);
      return attempt;
    },
    { concurrency: current ? 1 : concurrency },
  );
  return cases.flatMap(({ id, scenario, params, correctClient, spec }, index) => {
    const own = attempts.slice(index * repeat, (index + 1) * repeat);
    const notes = { correctClient, spec, ...(repeat > 1 && { attempts: own }) };
    return own.slice(0, 1).map((first) => ({ id, scenario, params, ...first, ...notes }));
  });
}
