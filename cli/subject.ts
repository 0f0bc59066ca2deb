/** Which client the user means, and how it is started. */

import { join, parse } from "node:path";
import type { Transport } from "../core/codes.ts";
import { agentOf } from "./agents/agent.ts";
import { AGENT_NAMES } from "./agents/built-in.ts";
import { ModelLauncher } from "./agents/launcher.ts";
import type { Launcher, Program } from "./attempt/launcher.ts";
import { ProgramLauncher } from "./attempt/program.ts";
import { commandLine, program as misfire } from "./command-line.ts";
import { UserError } from "./errors.ts";
import { gatewayOf } from "./gateways/gateway.ts";
import { GatewayLauncher } from "./gateways/launcher.ts";
import { type BUNDLED_CLIENTS, httpUrl } from "./options.ts";
import { packageRoot } from "./package-root.ts";
import type { AgentFacts, GatewayFacts } from "./report/model.ts";

export interface SubjectFlags {
  client?: (typeof BUNDLED_CLIENTS)[number];
  agent?: string;
  agentBin?: string;
  gateway?: string;
  gatewayBin?: string;
  current?: boolean;
  model?: boolean;
}

export interface Subject {
  launcher: Launcher;
  /** Of a client that asks the stand-in model. */
  agent?: AgentFacts;
  gateway?: GatewayFacts;
}

/** With no transport, a gateway's recipe decides it, and otherwise it is HTTP. */
type Wanted = Omit<Program, "transport"> & { transport: Transport | undefined };

const bundled = (client: string) => [
  process.execPath,
  join(packageRoot, "dist", "clients", `${client}.js`),
];

export async function chooseSubject(wanted: Wanted, flags: SubjectFlags): Promise<Subject> {
  const { client, agent: name, agentBin, gateway, gatewayBin } = flags;
  const program = { ...wanted, transport: wanted.transport ?? "http" };
  const given = [
    client && !(gateway && client === "careful") && "--client",
    gateway && "--gateway",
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
  if (gatewayBin !== undefined && gateway === undefined)
    throw new UserError("--gateway-bin needs --gateway NAME too.");
  if (!one)
    throw new UserError(
      "Give your client's command with --command or after --, an agent with --agent NAME, or a gateway with --gateway NAME. To see a sweep first, give --client reference.",
    );

  if (gateway) return subjectOfGateway({ ...wanted, command: bundled("front") }, gateway, flags);
  if (name) {
    const agent = agentOf(name, agentBin, program.transport);
    const version = await agent.version("give its program with --agent-bin");
    const facts = { name: agent.recipe.name, version };
    return { launcher: new ModelLauncher(program, agent), agent: facts };
  }
  if (!client) return subjectOfCommand(program, flags.model);
  return { launcher: new ProgramLauncher({ ...program, command: bundled(client) }) };
}

async function subjectOfGateway(wanted: Wanted, given: string, flags: SubjectFlags) {
  const url = httpUrl(given);
  if (url && !flags.current)
    throw new UserError(
      "A gateway that is already running has one fixed upstream. Add --current, and see docs/gateways.md.",
    );
  if (!url && flags.current)
    throw new UserError(
      "--current is for a gateway that is already running. Give its URL as --gateway, or leave out --current.",
    );
  if (url) {
    const program = { ...wanted, transport: wanted.transport ?? "http" };
    return { launcher: new GatewayLauncher(program, url), gateway: { name: url.host } };
  }
  const { gateway, transport } = gatewayOf(given, flags.gatewayBin, wanted.transport);
  const version = await gateway.version("give its program with --gateway-bin");
  return {
    launcher: new GatewayLauncher({ ...wanted, transport }, gateway),
    gateway: { name: gateway.recipe.name, version },
  };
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
