import { closest } from "fastest-levenshtein";
import type { Call } from "../../core/plan.ts";
import type { ArmingInput } from "../../worker/types.ts";
import { UserError } from "../errors.ts";
import { splitPairs, typeValues } from "../params.ts";
import { sampleArguments } from "../sample.ts";
import { clip } from "../terminal.ts";
import { askForTool, type Upstream } from "../upstream/tools.ts";

/** Which of the user's tools a plan calls, and with what. */

type Tools = ArmingInput["tools"];
type Tool = NonNullable<Tools>[number];

export interface CallFlags {
  tool?: string;
  arg?: string[];
}

interface Choice {
  call?: Call;
  /** For the report. */
  note?: string;
  /** For the user, before any call is made. */
  warning?: string;
}

/** Of an upstream. Nothing of such a call is chosen for the user, or made up. */
export function chooseRealCall(upstream: Upstream, flags: CallFlags): Choice {
  if (flags.tool === undefined) throw askForTool(upstream);
  const tool = named(upstream.tools, flags.tool, "The server");
  const given = typeValues(splitPairs(flags.arg ?? [], "--arg"), tool.inputSchema);
  const missing = Object.keys(sampleArguments(tool.inputSchema)).filter((name) => !(name in given));
  if (missing.length > 0)
    throw new UserError(`${tool.name} needs ${missing.join(", ")}. Give each as --arg name=value.`);
  const args = clip(JSON.stringify(given), 120);
  return {
    call: { tool: tool.name, arguments: given },
    warning: `Calls are real. In each case the plan calls ${tool.name} of ${upstream.name} with ${args}, up to a few times, and no other tool of it.`,
  };
}

export function chooseCall(tools: Tools, flags: CallFlags): Choice {
  const tool = flags.tool === undefined ? mostTelling(tools ?? []) : named(tools, flags.tool);
  if (!tool) {
    if (flags.arg) throw new UserError("--arg is for a tool of your own. Give --tools FILE too.");
    return {};
  }
  const given = typeValues(splitPairs(flags.arg ?? [], "--arg"), tool.inputSchema);
  const call = callOf(tool, given);
  const invented = Object.keys(call.arguments).length > Object.keys(given).length;
  if (flags.tool !== undefined && !invented) return { call };
  const args = clip(JSON.stringify(call.arguments), 120);
  return {
    call,
    note: `The plan calls ${tool.name} with ${args}. To choose, give --tool and --arg.`,
  };
}

/** A script is met by calling the tool that its rules name. Else any of its tools will do. */
export function callForScript(
  script: ArmingInput["script"],
  { tools, call }: { tools: Tools; call: Call | undefined },
): Call | undefined {
  const { tools: own, extraTools = [] } = script?.server ?? {};
  const listed = [...(own ?? tools ?? []), ...extraTools];
  const aimedAt = listed.filter(({ name }) =>
    script?.rules?.some(({ when }) => when?.name === name),
  );
  const candidates = aimedAt.length > 0 ? aimedAt : (own ?? tools ?? []);
  if (candidates.some(({ name }) => name === call?.tool)) return call;
  const tool = mostTelling(candidates);
  return tool && callOf(tool, {});
}

function named(tools: Tools, name: string, owner = "--tools"): Tool {
  if (!tools) throw new UserError("--tool names a tool of your own. Give --tools FILE too.");
  const tool = tools.find((each) => each.name === name);
  if (tool) return tool;
  const names = tools.map((each) => each.name);
  throw new UserError(`${owner} has no tool "${name}". Did you mean "${closest(name, names)}"?`);
}

/** A client may fairly resend a call that is marked as harmless, so such a tool shows less. */
const mostTelling = (tools: Tool[]) =>
  tools.find(({ annotations }) => !annotations?.readOnlyHint && !annotations?.idempotentHint) ??
  tools[0];

/** Many clients hold arguments to the tool's schema, so those that it requires are made up. */
const callOf = ({ name, inputSchema }: Tool, given: Call["arguments"]): Call => ({
  tool: name,
  arguments: { ...sampleArguments(inputSchema), ...given },
});
