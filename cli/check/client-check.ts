import type { Plan } from "../../driver/plan.ts";
import {
  judge,
  planFor,
  type Transport,
  UPSTREAM_FAILED,
  upstreamFailed,
} from "../../findings/index.ts";
import type { Facts } from "../../worker/types.ts";
import { UserError } from "../errors.ts";
import type { InputFile } from "../files/input-file.ts";
import { namesCommand } from "../stdio/command.ts";
import { attemptClient } from "../sweep/attempt.ts";
import { callForScript } from "../sweep/call.ts";
import { PASSED_A_LIMIT, type Trials } from "../trials.ts";
import type { Upstream } from "../upstream/tools.ts";
import type { ClientCheck } from "./config.ts";
import { expectationsSchema } from "./expectations.ts";
import { type CheckAttempt, type ReadyCheck, repeated, timeoutOf } from "./judge.ts";
import type { Subject } from "./subjects.ts";
import { type ToolCalls, unmetCalls } from "./tool-calls.ts";
import { unmetBy } from "./unmet.ts";

export interface Context {
  file: InputFile;
  trials: Trials;
  /** Those of any run. They show which facts the server has. */
  facts: Facts;
  /** Of a client that names none. */
  transport: Transport;
  upstream: Upstream | undefined;
  /** Absent unless this command has started the upstream. */
  forwarded: ToolCalls | undefined;
}

/** Holds the user's client to expectations, in a fresh run for each attempt. */
export function prepareClientCheck(
  check: ClientCheck,
  subject: Subject,
  context: Context,
): ReadyCheck {
  const { file, trials, facts, upstream, forwarded } = context;
  const { name, warnings, arming, preview, definition } = subject;
  const schema = expectationsSchema(facts, preview.script, upstream?.tools);
  const { toolCalls, ...expectations } = file.parse(
    schema,
    [...check.at, "expected"],
    check.expected,
  );
  if (toolCalls && !forwarded) {
    const message =
      'Misfire keeps no arguments, so it sees them only on their way to your server. Give an "upstream" at the top of the file.';
    throw file.error([{ path: [...check.at, "expected", "toolCalls"], message }]);
  }
  if (
    upstream &&
    check.prompt === undefined &&
    check.client.command.some((word) => word.includes("{prompt}"))
  ) {
    const message = "Missing. The client's command has {prompt}, so give the text for it.";
    throw file.error([{ path: [...check.at, "prompt"], message }]);
  }
  const transport = check.client.transport ?? context.transport;
  if (transport !== "stdio" && namesCommand(check.client.command)) {
    const message = '{command} is a server on stdio. Add "transport: stdio" to the client.';
    throw file.error([{ path: [...check.at, "client"], message }]);
  }
  const client = {
    ...check.client,
    timeoutMs: timeoutOf(check),
    plan: planOf(check, subject),
    prompt: check.prompt,
    roomForPlan: !check.timeout,
    transport,
    // Whoever names a case wants it met. A pattern takes in those of another transport or era too.
    skip: subject.fromPattern && definition?.transports.includes(transport) === false,
  };

  async function attemptOnce(): Promise<CheckAttempt> {
    const labelled = { ...arming, label: "misfire check" };
    const { attempt, run, rows, evidence } = await attemptClient(trials, labelled, client);
    if (attempt.rateLimited) throw new UserError(PASSED_A_LIMIT);
    if (transport === "stdio" && run.facts.processStarts === 0 && run.facts.requests > 0) {
      throw new UserError(
        "The client went over HTTP, and never started the server on stdio. Give it {command} or MCP_COMMAND.",
      );
    }
    const made = forwarded?.take(run.id) ?? [];
    if (upstreamFailed({ run, rows })) throw new UserError(UPSTREAM_FAILED);
    const judgement =
      subject.fromPattern &&
      !run.reached &&
      judge({ case: definition, run, rows, client: evidence, transport });
    const { outcome, exit, durationMs, stderr } = attempt.client;
    return {
      observed: outcome ?? (exit === null ? "killed" : `exit ${exit}`),
      unmet: [
        ...unmetBy(attempt.client, run, expectations),
        ...(toolCalls ? unmetCalls(toolCalls, made) : []),
      ],
      durationMs,
      stalled: exit === null,
      detail: stderr,
      ...(judgement && !judgement.applicable && { skipped: judgement.reason }),
      ...attempt,
    };
  }

  return { ...check, name, warnings, run: () => repeated(check, attemptOnce) };
}

/** What a driver is to do: the case's plan, on the tool that the check has or aims at. */
function planOf({ tool }: ClientCheck, { definition, preview }: Subject): Plan {
  const call = tool
    ? { tool: tool.name, arguments: tool.arguments ?? {} }
    : callForScript(preview.script, { tools: undefined, call: undefined });
  return planFor(definition, call);
}
