import {
  type Finding,
  type Judgement,
  judge,
  type ModelStep,
  planFor,
  planForModel,
} from "../../findings/index.ts";
import { startModel } from "../agents/model/server.ts";
import type { Api } from "../api.ts";
import { caseOf } from "../case-of.ts";
import { hideSecrets } from "../sweep/secrets.ts";
import { withUpstreamTools } from "../upstream/tools.ts";

export interface ModelOptions {
  /** What the plan calls, in place of the default tool. */
  tool?: string;
  arguments?: Record<string, unknown>;
}

export interface RunModel extends AsyncDisposable {
  /** Its origin. OpenAI's clients want `/v1` after it. */
  url: string;
  /** The plan's calls so far, each with what the model was told. */
  calls(): ModelStep[];
  /** The defects that the run and the conversation show. Ask once the agent has ended. */
  findings(): Promise<Finding[]>;
  judge(): Promise<Judgement>;
  stop(): Promise<void>;
}

/** Starts a stand-in model that follows the plan of a run's case. */
export async function startRunModel(
  api: Api,
  id: string,
  options: ModelOptions = {},
): Promise<RunModel> {
  const armed = await api.run(id);
  const subject = caseOf(await api.scenarios(armed.scenario), armed);
  const plan = planForModel(planFor(subject, options));
  const { url, heard, stop } = await startModel({ plan, hide: await hideSecrets(api, armed.url) });

  async function judgeRun() {
    const client = {
      kind: "agent",
      ...heard(),
      plan,
      exit: 0,
      endedAt: Date.now(),
      timed: false,
    } as const;
    const [run, rows] = await Promise.all([api.run(id), api.record(id)]);
    return judge({ case: subject, run: await withUpstreamTools(api, run), rows, client });
  }
  return {
    url,
    calls: () => heard().steps.filter(({ call }) => call !== undefined),
    findings: async () => (await judgeRun()).findings,
    judge: judgeRun,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
