import type { Transport } from "../../core/codes.ts";
import { fitPlan } from "../../core/plan.ts";
import { caseOfScript } from "../../findings/case.ts";
import { UPSTREAM_FAILED, upstreamFailed } from "../../findings/run.ts";
import { whyNotApplicable, whyNotTried } from "../../findings/scope.ts";
import type { Facts, ScenarioInfo } from "../../worker/types.ts";
import { type Attempt, attempt } from "../attempt/attempt.ts";
import { callForScript } from "../attempt/call.ts";
import type { RunnableCase } from "../attempt/cases.ts";
import type { Program } from "../attempt/launcher.ts";
import { PASSED_A_LIMIT, type Runs } from "../attempt/runs.ts";
import { UserError } from "../errors.ts";
import type { InputFile } from "../files/input-file.ts";
import { namesCommand } from "../stdio/command.ts";
import type { Upstream } from "../upstream/tools.ts";
import { type CheckAttempt, type ReadyCheck, repeated, timeoutOf } from "./bar.ts";
import type { Clients } from "./clients.ts";
import type { ClientCheck } from "./config.ts";
import { expectationsSchema } from "./expectations.ts";
import { unmetFindings } from "./findings.ts";
import type { Subject } from "./subjects.ts";
import { type ToolCalls, unmetCalls } from "./tool-calls.ts";
import { unmetBy } from "./unmet.ts";

export interface Context {
  file: InputFile;
  runs: Runs;
  clients: Clients;
  catalog: ScenarioInfo[];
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
  const { file, runs, clients, facts, upstream, forwarded } = context;
  const { name, warnings, arming, preview } = subject;
  const schema = expectationsSchema(facts, preview.script, upstream?.tools);
  const { toolCalls, findings, ...expectations } = file.parse(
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
  const program: Program = {
    command: check.client.command,
    transport,
    timeoutMs: timeoutOf(check),
    roomForPlan: !check.timeout,
    prompt: check.prompt,
  };
  const call = check.tool
    ? { tool: check.tool.name, arguments: check.tool.arguments ?? {} }
    : callForScript(preview.script, { tools: undefined, call: undefined });
  const definition = subject.definition ?? caseOfScript(preview.script.expects);
  // Whoever names a case wants it met. A pattern takes in those of another transport or era too.
  const unlessNamed = (reason: string | undefined) => (subject.fromPattern ? reason : undefined);

  function heldToExpectations({ summary, run, rows }: Attempt): CheckAttempt {
    if (summary.rateLimited) throw new UserError(PASSED_A_LIMIT);
    if (transport === "stdio" && run.facts.processStarts === 0 && run.facts.requests > 0) {
      throw new UserError(
        "The client went over HTTP, and never started the server on stdio. Give it {command} or MCP_COMMAND.",
      );
    }
    const made = forwarded?.take(run.id) ?? [];
    if (upstreamFailed({ run, rows })) throw new UserError(UPSTREAM_FAILED);
    const { outcome, exit, durationMs, stderr } = summary.client;
    return {
      observed: outcome ?? (exit === null ? "killed" : `exit ${exit}`),
      unmet: [
        ...unmetBy(summary.client, run, expectations),
        ...(toolCalls ? unmetCalls(toolCalls, made) : []),
      ],
      durationMs,
      stalled: exit === null,
      detail: stderr,
      ...summary,
    };
  }

  async function attemptAsWritten(): Promise<CheckAttempt> {
    const seen = await attempt(runs, clients.launcher(program), {
      arming: { ...arming, label: "misfire check" },
      plan: fitPlan(definition.plan, call),
      fresh: true,
    });
    const ruledOut = seen.run.reached ? undefined : whyNotApplicable(definition, seen.transcript);
    return { ...heldToExpectations(seen), skipped: unlessNamed(ruledOut) };
  }

  async function attemptAsInSweep(wanted: string[]): Promise<CheckAttempt> {
    const tools = arming.tools ?? preview.script.server?.tools;
    const runner = await clients.runner(program, upstream ? undefined : tools, call);
    const {
      result,
      attempt: seen,
      controls,
    } = await runner.examine({ ...sweptAs(subject, context), definition, call });
    const held = seen
      ? heldToExpectations(seen)
      : { observed: result.status, unmet: [], durationMs: 0, stalled: false };
    // What shows on a healthy server too is found only there, and is the client's all the same.
    const all = {
      ...result,
      findings: [...result.findings, ...controls.flatMap((it) => it.result.findings)],
    };
    return {
      ...held,
      unmet: [...unmetFindings(wanted, all), ...held.unmet],
      findings: all.findings,
      skipped: unlessNamed(result.applicable ? undefined : result.reason),
    };
  }

  const skipped = unlessNamed(whyNotTried(definition, { transport, lacks: {} }));
  const once = findings ? () => attemptAsInSweep(findings) : attemptAsWritten;
  return {
    ...check,
    name,
    warnings,
    run: async () => (skipped ? { attempts: [], skipped } : repeated(check, once)),
  };
}

/** With a sweep's short delays, unless the check gives its own. */
function sweptAs(
  { name, arming, preview }: Subject,
  { catalog }: Context,
): Omit<RunnableCase, "definition"> {
  const { quickParams, stallParam = "" } = catalog.find(({ id }) => id === preview.scenario) ?? {};
  const params = { ...quickParams, ...arming.params };
  return {
    about: {
      id: name,
      scenario: preview.scenario,
      params,
      summary: "",
      correctClient: "",
      spec: "",
    },
    arming: { ...arming, params },
    stallParam: stallParam in (arming.params ?? {}) ? undefined : stallParam,
  };
}
