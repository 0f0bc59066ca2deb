import { fitPlan } from "../../core/plan.ts";
import type { Finding, Judgement } from "../../findings/finding.ts";
import { fromAgent } from "../../findings/from/agent.ts";
import { type ModelStep, planForModel } from "../../findings/from/model.ts";
import { startModel } from "../agents/model/server.ts";
import type { Api } from "../api.ts";
import { caseOf } from "../attempt/cases.ts";
import { countSentIn } from "../attempt/turns.ts";
import { hideSecrets } from "../secrets/run.ts";
import { judgeRun } from "./judge-run.ts";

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
  const plan = planForModel(fitPlan(subject.plan, options));
  const hide = await hideSecrets(api, armed.url);
  const { url, heard, stop } = await startModel({ plan, hide, countSent: countSentIn(api, id) });
  const judge = () =>
    judgeRun(api, id, (record) =>
      fromAgent(record, {
        kind: "agent",
        ...heard(),
        exit: 0,
        endedAt: Date.now(),
        patienceMs: plan.patienceMs,
      }),
    );
  return {
    url,
    calls: () => heard().steps.filter(({ call }) => call !== undefined),
    findings: async () => (await judge()).findings,
    judge,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
