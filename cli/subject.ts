/** Which client the user means, and how it is started. */

import { join, parse } from "node:path";
import { Agent } from "./agents/agent.ts";
import { AGENT_NAMES } from "./agents/built-in.ts";
import { ModelLauncher } from "./agents/launcher.ts";
import type { Launcher, Program } from "./attempt/launcher.ts";
import { ProgramLauncher } from "./attempt/program.ts";
import { commandLine, program as misfire } from "./command-line.ts";
import { UserError } from "./errors.ts";
import type { BUNDLED_CLIENTS } from "./options.ts";
import { packageRoot } from "./package-root.ts";
import type { AgentFacts } from "./report/model.ts";

export interface SubjectFlags {
  client?: (typeof BUNDLED_CLIENTS)[number];
  agent?: string;
  agentBin?: string;
  model?: boolean;
}

export interface Subject {
  launcher: Launcher;
  /** Of a client that asks the stand-in model. */
  agent?: AgentFacts;
}

export async function chooseSubject(program: Program, flags: SubjectFlags): Promise<Subject> {
  const { client, agent: name, agentBin } = flags;
  const given = [
    client && "--client",
    name && "--agent",
    program.command.length > 0 && "a command",
  ];
  const [one, another] = given.filter(Boolean);
  if (another)
    throw new UserError(
      `Give ${one} or ${another}, not both.${name ? " --agent-bin names an agent's program." : ""}`,
    );
  if (agentBin !== undefined && name === undefined)
    throw new UserError("--agent-bin needs --agent NAME too.");
  if (!one)
    throw new UserError(
      "Give your client's command with --command or after --, or an agent with --agent NAME. To see a sweep first, give --client reference.",
    );

  if (name) {
    const agent = new Agent(name, agentBin, program.transport);
    const facts = { name: agent.recipe.name, version: await agent.version() };
    return { launcher: new ModelLauncher(program, agent), agent: facts };
  }
  if (!client) return subjectOfCommand(program, flags.model);
  const command = [process.execPath, join(packageRoot, "dist", "clients", `${client}.js`)];
  return { launcher: new ProgramLauncher({ ...program, command }) };
}

export function subjectOfCommand(program: Program, asksModel = false): Subject {
  refuseBareAgent(program.command);
  return asksModel || program.command.some((word) => word.includes("{model}"))
    ? { launcher: new ModelLauncher(program), agent: {} }
    : { launcher: new ProgramLauncher(program) };
}

/**
 * As a plain command, an agent would run with the user's own settings and keys. It is an easy slip:
 * PowerShell drops the `--` of "npm run misfire -- sweep --agent codex". npm then keeps each flag
 * for itself, in a variable, and passes on only the values.
 */
function refuseBareAgent([first = "", ...rest]: string[]) {
  const name = parse(first)
    .base.replace(/\.(exe|cmd|bat|ps1)$/i, "")
    .toLowerCase();
  if (!AGENT_NAMES.includes(name) || (rest.length > 0 && !process.env.npm_config_agent)) return;
  const flags = ["--agent", name, ...(parse(first).dir ? ["--agent-bin", first] : [])];
  throw new UserError(
    `As a command, ${name} would run with your own settings and keys. To test it without them, run: ${misfire()} sweep ${commandLine(flags)}`,
  );
}
