import type { Transport } from "../../findings/types.ts";
import { UserError } from "../errors.ts";
import { Agent } from "./agent.ts";
import type { ModelUse } from "./run.ts";

export interface AgentFlags {
  agent?: string;
  agentBin?: string;
  model?: boolean;
  transport?: Transport;
}

/** What a report says of an agent. Each of these changes its results. */
export interface AgentFacts {
  name?: string;
  version?: string;
  api?: string;
  model?: string;
}

export interface Subject {
  use: ModelUse;
  facts: AgentFacts;
}

/** Whether a sweep plays the model, and for what. Undefined for a client that has no model. */
export async function chooseSubject(
  command: string[],
  flags: AgentFlags,
): Promise<Subject | undefined> {
  if (flags.agent === undefined) {
    if (flags.agentBin !== undefined) throw new UserError("--agent-bin needs --agent NAME too.");
    if (command.length === 0) {
      throw new UserError("Give your client's command after --, or an agent with --agent NAME.");
    }
    const asks = flags.model || command.some((word) => word.includes("{model}"));
    return asks ? { use: {}, facts: {} } : undefined;
  }
  if (command.length > 0) {
    throw new UserError(
      "Give --agent or a command, not both. --agent-bin names an agent's program.",
    );
  }
  const agent = new Agent(flags.agent, flags.agentBin, flags.transport);
  return { use: { agent }, facts: { name: agent.recipe.name, version: await agent.version() } };
}

export function describeAgent({
  name = "The application",
  version,
  api,
  model,
}: AgentFacts): string {
  const who = [name, version].filter(Boolean).join(" ");
  return api
    ? `${who} asked for the model "${model}", through the ${api} API.`
    : `${who} asked no model.`;
}
