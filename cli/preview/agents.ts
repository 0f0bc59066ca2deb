/** Which agents a preview runs. */

import { whichCommandSync } from "which-command";
import { type Agent, agentOf } from "../agents/agent.ts";
import { BUILT_IN } from "../agents/built-in.ts";
import { UserError } from "../errors.ts";

export interface Chosen {
  /** As `--agent` takes it. */
  given: string;
  agent: Agent;
  name: string;
  version: string | undefined;
}

/** Those that are named, or else every built-in one that is on PATH. */
export async function chooseAgents(named: string[] | undefined): Promise<Chosen[]> {
  const installed = () =>
    [...BUILT_IN].flatMap(([id, { program }]) => (whichCommandSync(program) ? id : []));
  const agents = [...new Set(named ?? installed())].map((given) => ({
    given,
    agent: agentOf(given, undefined, "preview"),
  }));
  const names = agents.map(({ agent }) => agent.recipe.name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice)
    throw new UserError(`Two agents are called "${twice}". Give one of the recipes another name.`);

  const chosen = [];
  for (const { given, agent } of agents) {
    const version = await agent.version("put its program on PATH");
    chosen.push({ given, agent, name: agent.recipe.name, version });
  }
  return chosen;
}
