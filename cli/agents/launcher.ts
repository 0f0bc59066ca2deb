import { stripVTControlCharacters } from "node:util";
import { fitPlan, longestMs } from "../../core/plan.ts";
import { type AgentEvidence, LACKS_OF_AGENTS } from "../../findings/from/agent.ts";
import type { Recording } from "../../findings/from/index.ts";
import { inWords, planForModel, type Told } from "../../findings/from/model.ts";
import type { Step } from "../../findings/transcript.ts";
import { runCommand } from "../attempt/command.ts";
import type { Diagnosis, Job, Launcher, Program, Seen } from "../attempt/launcher.ts";
import {
  type AttemptSummary,
  type ClientResult,
  describePrinted,
  summarizeSteps,
} from "../attempt/result.ts";
import { clip } from "../terminal.ts";
import type { Agent } from "./agent.ts";
import type { Speaker } from "./model/speaker.ts";

/** It names no tool, because the model picks tools' names out of all that it is sent. */
const PROMPT = "Use the tools of the MCP server.";
/** On top of the plan's patience, for an agent's own work on a busy machine. And for it to exit. */
const SLACK_MS = 5000;
const MAX_TOLD_CHARACTERS = 1000;
const MAX_PRINTED_CHARACTERS = 1000;

/** Starts a client with a stand-in model of its own, and it is the model that follows the plan. */
export class ModelLauncher implements Launcher {
  readonly lacks: Launcher["lacks"];
  readonly isPooled = false;
  readonly transport: Launcher["transport"];
  readonly requestTimeoutMs: number | undefined;
  readonly #program: Program;
  /** Absent for the user's own command. */
  readonly #agent: Agent | undefined;
  readonly #speaker: Speaker | undefined;

  /** A `speaker` takes the plan's place, and has only one conversation in it. */
  constructor(program: Program, agent?: Agent, speaker?: Speaker) {
    this.lacks = { ...LACKS_OF_AGENTS, ...agent?.lacks };
    this.#speaker = speaker;
    this.#program = program;
    this.#agent = agent;
    this.transport = program.transport;
    this.requestTimeoutMs = program.requestTimeoutMs;
  }

  async run(job: Job): Promise<Seen> {
    const { command, prompt, timeoutMs, roomForPlan, requestTimeoutMs } = this.#program;
    const plan = planForModel(fitPlan(job.plan, { timeoutMs: requestTimeoutMs }));
    // Importing node:http loads fetch, which a sweep of any other client does without.
    const { startModel } = await import("./model/server.ts");
    const stop = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const model = await startModel({
      ...job,
      plan,
      server: this.#agent?.recipe.server,
      speaker: this.#speaker,
      onProgress(state) {
        clearTimeout(timer);
        if (state === "thinking") return;
        const ms = (state === "waiting" ? plan.patienceMs : 0) + SLACK_MS;
        timer = setTimeout(() => stop.abort(), ms).unref();
      },
    });
    const values = { model: model.url, prompt: PROMPT };
    const launch = this.#agent?.launch(job, plan.timeoutMs, values) ?? {
      command: command.map((word) => word.replaceAll("{model}", model.url)),
      env: { MODEL_URL: model.url },
      clear() {},
    };
    try {
      const limitMs = timeoutMs + (roomForPlan ? longestMs(plan) : 0);
      const watched = { ...launch, prompt, timeoutMs: limitMs, signal: stop.signal };
      const { result, evidence: ending } = await runCommand(watched, job);
      const { kind, output = "", outcome, ...ofProcess } = ending;
      const isTimed = this.#agent?.timed || requestTimeoutMs !== undefined;
      const evidence: AgentEvidence = {
        kind: "agent",
        ...model.heard(),
        ...ofProcess,
        patienceMs: plan.patienceMs,
        timeoutMs: isTimed ? plan.timeoutMs : undefined,
      };
      const printed = stripVTControlCharacters(output).trim().slice(-MAX_PRINTED_CHARACTERS);
      return {
        evidence,
        result: (steps) => ({
          ...resultOf(evidence, steps),
          durationMs: result.durationMs,
          printed,
        }),
      };
    } finally {
      clearTimeout(timer);
      launch.clear();
      await model.stop();
    }
  }

  diagnose(summary: AttemptSummary, { client: evidence }: Recording): Diagnosis {
    const cause = evidence.kind === "agent" && whyFailed(evidence, summary);
    return cause ? { failure: `${cause} ${describePrinted(summary.client.printed)}` } : {};
  }

  close(): void {}
}

function resultOf(agent: AgentEvidence, seen: Step[]): Omit<ClientResult, "durationMs"> {
  const { exit, complaint, finished, api, model } = agent;
  const steps = summarizeSteps(seen).map((summary, index) => {
    const told = seen[index]?.result as Told[] | undefined;
    return { ...summary, told: told && clip(inWords(told), MAX_TOLD_CHARACTERS) };
  });
  const failed = steps.find(({ outcome }) => outcome !== "success");
  return {
    // An application may live on after its conversation, and is not stuck for that.
    exit: exit ?? (finished ? 0 : null),
    outcome: failed?.outcome ?? (finished ? "success" : null),
    stderr: complaint,
    steps,
    asked: api && { api: api.name, model },
  };
}

function whyFailed(agent: AgentEvidence, { client, facts }: AttemptSummary) {
  const { api, refused, steps, finished } = agent;
  const ending = client.exit === null ? "was stopped at its time limit" : `exited ${client.exit}`;
  if (!api) {
    const remedy = refused
      ? `It sent ${refused}, which the model does not serve.`
      : "See that its base URL is {model} or MODEL_URL, and that its version takes these arguments and settings.";
    return `It ${ending}, and never asked the stand-in model. ${remedy}`;
  }
  const missing = steps.find((step) => step.missing)?.missing;
  if (missing) {
    const server = facts.requests > 0 ? "" : ", and no request reached the MCP server";
    return `It did not offer ${missing} to the model${server}. See that it is given {url}, and waits for the server's tools.`;
  }
  const failed = client.steps?.find((step) => step.do === "call" && step.outcome !== "success");
  if (failed?.told !== undefined) {
    const cause =
      facts.calls > 0
        ? "did not pass the result on"
        : "did not send the call, as when permission is refused";
    return `It ${cause}. It told the model: “${failed.told}”.`;
  }
  return finished ? undefined : `It ${ending} before it had answered the model's call.`;
}
