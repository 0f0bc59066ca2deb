/** Which agents a preview runs. */

import { whichCommandSync } from "which-command";
import { type Agent, agentOf } from "../agents/agent.ts";
import { BUILT_IN } from "../agents/built-in.ts";
import { UserError } from "../errors.ts";
import type { Baseline } from "../sweep/baseline.ts";
import { AS_LISTED, isOfTool } from "./findings.ts";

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

/** Without an agent of the baseline, a job would pass whatever it does, and an update would drop it. */
export function requireAgentsOf(baseline: Baseline, chosen: Chosen[]): void {
  const absent = baseline.ids.filter(
    (id) => !isOfTool(id) && id !== AS_LISTED && !chosen.some(({ name }) => name === id),
  );
  if (absent.length === 0) return;
  throw new UserError(
    `The baseline has agents that were not found on PATH: ${absent.join(", ")}. Install them, or name the agents to run with --agent. To drop them for good, delete the baseline and write it again.`,
  );
}
