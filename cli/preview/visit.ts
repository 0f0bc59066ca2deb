/** Runs one agent against the user's server, with a model that only looks around. */

import { type Call, planOf } from "../../core/plan.ts";
import type { ArmingInput } from "../../worker/types.ts";
import type { Agent } from "../agents/agent.ts";
import { ModelLauncher } from "../agents/launcher.ts";
import { attempt } from "../attempt/attempt.ts";
import { describePrinted } from "../attempt/result.ts";
import type { Runs } from "../attempt/runs.ts";
import { transportOf } from "../recipes/recipe.ts";
import { LEAST_CHARACTERS, stringsIn } from "./compare/passage.ts";
import { type Exploration, Explorer } from "./explore/explorer.ts";
import type { ServerLog } from "./listed.ts";

/** Without `--tool`, no call is passed on, even if an agent makes one by itself. */
const NO_CALLS: ArmingInput = {
  script: {
    rules: [
      {
        when: { method: "tools/call", times: "always" },
        do: [{ effect: "error", message: "A preview calls no tool without --tool." }],
      },
    ],
  },
};

export interface Visit extends Exploration, Pick<ServerLog, "instructions" | "call"> {
  /** What the agent asked for. */
  api: string | undefined;
  model: string | undefined;
  printed: string;
}

export interface Terms {
  log: ServerLog;
  call: Call | undefined;
  timeoutMs: number;
}

/** `failure` says why nothing can be told of this agent. */
export async function visit(
  runs: Runs,
  agent: Agent,
  { log, call, timeoutMs }: Terms,
): Promise<Visit | { failure: string }> {
  log.clear();
  const explorer = new Explorer(log, agent.recipe.server, call);
  const transport = transportOf(agent.recipe);
  const program = { command: [], transport, timeoutMs, roomForPlan: false };
  const launcher = new ModelLauncher(program, agent, explorer);
  const { summary, recording } = await attempt(runs, launcher, {
    arming: call ? { script: {} } : NO_CALLS,
    // The model follows no plan here. This one gives the agent its timeout for a call.
    plan: planOf([], { timeoutMs: Math.ceil(timeoutMs / 2000) * 1000 }),
  });

  const { asked, printed = "", exit } = summary.client;
  if (log.failure) return { failure: log.failure };
  if (!asked && !log.tools) return { failure: launcher.diagnose(summary, recording).failure ?? "" };
  const cause = asked
    ? whyUnsure(explorer, exit)
    : `It listed the server's tools, and then ${endingOf(exit)} without asking the model.`;
  if (asked && explorer.found && !cause) {
    const { instructions, call } = log;
    return { ...explorer.found, instructions, call, api: asked.api, model: asked.model, printed };
  }
  const remedy = exit === null ? " If it needs longer, raise --timeout." : "";
  return { failure: `${cause}${remedy} ${describePrinted(printed)}` };
}

const endingOf = (exit: number | null) =>
  exit === null ? "was stopped at its time limit" : `exited ${exit}`;

/** A tool that the model has not found is said to be missing only if the agent is known to have lost it. */
function whyUnsure({ found, isWaiting }: Explorer, exit: number | null): string | undefined {
  if (isWaiting) return `It ${endingOf(exit)} before it had given the model a whole answer.`;
  if (!found)
    return "It asked the model without having listed the server's tools. See that its recipe gives it {url}, and that it waits for the server.";
  if (found.matches.size > 0) return undefined;
  if (exit !== 0)
    return `It ${endingOf(exit)} before it had offered the model any of the server's tools.`;
  const said = stringsIn(found.first.body).join("\n");
  const isDescribed = found.tools.some(
    ({ description = "" }) => description.length >= LEAST_CHARACTERS && said.includes(description),
  );
  return isDescribed
    ? "It describes the server's tools to the model in a form that Misfire cannot read."
    : undefined;
}
