import { stripVTControlCharacters } from "node:util";
import type { Plan } from "../../driver/plan.ts";
import { type AgentEvidence, inWords, reportsOfAgent } from "../../findings/index.ts";
import type { Observation, Run } from "../../worker/types.ts";
import {
  type ClientCommand,
  type ClientResult,
  runClient,
  type SeenClient,
} from "../process/client.ts";
import { longestMs, summarizeSteps } from "../process/driver-report.ts";
import { clip } from "../terminal.ts";
import type { Agent } from "./agent.ts";

/** On top of the plan's patience, for an agent's own work on a busy machine. And for it to exit. */
const SLACK_MS = 5000;
const MAX_TOLD_CHARACTERS = 1000;
const MAX_PRINTED_CHARACTERS = 1000;

/** How a client that asks a stand-in model is run. */
export interface ModelUse {
  /** Absent for the user's own command. */
  agent?: Agent;
  control?: AgentEvidence["control"];
}

/** Runs a client once against `url`, with a stand-in model of its own that follows `plan`. */
export async function runWithModel(
  client: ClientCommand & { plan: Plan },
  { agent, control }: ModelUse,
  url: string,
  hide: (text: string) => string,
): Promise<SeenClient> {
  const { plan, serverCommand, afterExit } = client;
  const given = { kind: "agent", plan, control, timed: agent?.timed ?? false } as const;

  // Importing node:http loads fetch, which a sweep of any other client does without.
  const { startModel } = await import("./model/server.ts");
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const model = await startModel({
    plan,
    hide,
    server: agent?.recipe.server,
    onReply({ waiting, finished }) {
      clearTimeout(timer);
      if (!waiting && !finished) return;
      timer = setTimeout(() => stop.abort(), (waiting ? plan.patienceMs : 0) + SLACK_MS).unref();
    },
  });
  const launch = agent?.launch({
    url,
    command: serverCommand,
    model: model.url,
    timeoutMs: plan.timeoutMs,
  }) ?? {
    command: client.command.map((word) => word.replaceAll("{model}", model.url)),
    env: { MODEL_URL: model.url },
    clear() {},
  };
  try {
    const timeoutMs = client.timeoutMs + (client.roomForPlan ? longestMs(plan) : 0);
    const limited = { ...launch, serverCommand, afterExit, timeoutMs, signal: stop.signal };
    const seen = await runClient(limited, url, hide);
    const heard = model.heard();
    const { exit, durationMs, stderr } = seen.result;
    const output = seen.evidence.kind === "command" ? seen.evidence.output : undefined;
    const printed = stripVTControlCharacters(output ?? "")
      .trim()
      .slice(-MAX_PRINTED_CHARACTERS);
    const asked = heard.api && { api: heard.api.name, model: heard.model };
    return {
      result: { exit, durationMs, outcome: null, stderr, printed, asked },
      // An application may live on after its conversation, and is not stuck for that.
      evidence: {
        ...given,
        ...heard,
        exit: exit ?? (heard.finished ? 0 : null),
        endedAt: Date.now(),
        complaint: stderr,
      },
    };
  } finally {
    clearTimeout(timer);
    launch.clear();
    await model.stop();
  }
}

/** An agent's steps, as a report keeps them. How each ended shows only beside the record. */
export function stepsOfAgent(
  evidence: AgentEvidence,
  run: Run,
  rows: Observation[],
): Partial<ClientResult> {
  const reports = reportsOfAgent(evidence, run, rows);
  const steps = summarizeSteps(evidence.plan, reports).map((summary, index) => {
    const { step, call } = reports[index] ?? {};
    const { told } = evidence.steps.find((it) => it.step === step && it.call === call) ?? {};
    return { ...summary, ...(told && { told: clip(inWords(told), MAX_TOLD_CHARACTERS) }) };
  });
  const telling =
    steps.find(({ outcome }) => outcome !== "success") ?? (evidence.finished && steps[0]);
  return { steps, ...(telling && { outcome: telling.outcome }) };
}
