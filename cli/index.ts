// The library, for people's own test suites. It runs on Node 20 too.
import type { Finding, Judgement } from "../findings/finding.ts";
import type { ArmingInput, Facts, Issue, Observation, Run } from "../worker/types.ts";
import { type Address, Api } from "./api.ts";
import { judgePassedOn, type PassedOn } from "./library/judge-run.ts";
import { type ModelOptions, type RunModel, startRunModel } from "./library/model.ts";
import { startHosted } from "./library/start.ts";
import type { ServerOptions } from "./local/options.ts";
import { stdioCommand } from "./stdio/command.ts";

export type * from "../worker/types.ts";
export { type Address, Api, ApiError } from "./api.ts";
export type { Finding, Judgement, ModelOptions, PassedOn, RunModel, ServerOptions };

export interface ArmedRun {
  id: string;
  /** Give this to the client. It needs no token. */
  url: string;
  /** An executable that takes no arguments, and serves the run on stdio. It lasts as long as this process. */
  command(): string;
  /** What its script says and will not do. */
  warnings: Issue[];
  facts(): Promise<Facts>;
  /** The run as it is now, with `reached` and `story`. */
  read(): Promise<Run>;
  /** Every request of the run, oldest first. */
  record(): Promise<Observation[]>;
  /** The client's defects that the run shows. More show if it is given what the client passed on. */
  findings(passedOn?: PassedOn): Promise<Finding[]>;
  /** The same findings, with whether the case applied, was reached, and could be judged. */
  judge(passedOn?: PassedOn): Promise<Judgement>;
  /** Starts a stand-in model for an agent, which follows the plan of the run's case. */
  model(options?: ModelOptions): Promise<RunModel>;
  /** Ends the run and its open requests. Its facts and record stay. */
  end(): Promise<Run>;
}

export interface Misfire extends Address {
  /** Starts an isolated run of a scenario, a case or a script. */
  arm(arming: ArmingInput): Promise<ArmedRun>;
  /** The rest of the API. */
  api: Api;
}

export interface StartedMisfire extends Misfire, AsyncDisposable {
  stop(): Promise<void>;
}

/** Starts a private server on a free port. It stops by itself when this process ends. */
export async function startMisfire(options: ServerOptions = {}): Promise<StartedMisfire> {
  const { stop, ...address } = await startHosted(options);
  return { ...connectMisfire(address), stop, [Symbol.asyncDispose]: stop };
}

/** Uses a server that is running already, such as a deployment. */
export function connectMisfire(address: Address): Misfire {
  const api = new Api(address);
  return {
    ...api.address,
    api,
    async arm(arming) {
      const { id, url, warnings } = await api.arm(arming);
      let executable: string | undefined;
      return {
        id,
        url,
        command() {
          executable ??= stdioCommand(url).path;
          return executable;
        },
        warnings,
        facts: async () => (await api.run(id)).facts,
        read: () => api.run(id),
        record: () => api.record(id),
        findings: async (passedOn) => (await judgePassedOn(api, id, passedOn)).findings,
        judge: (passedOn) => judgePassedOn(api, id, passedOn),
        model: (options) => startRunModel(api, id, options),
        end: () => api.end(id),
      };
    },
  };
}
