import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Plan } from "../../driver/plan.ts";
import type { ClientEvidence } from "../../findings/types.ts";
import { jsonOrText } from "../params.ts";
import { clip } from "../terminal.ts";
import { DriverReport, longestMs, type StepSummary } from "./driver-report.ts";
import { signalExitCode } from "./exit.ts";
import { watchComplaint } from "./last-line.ts";
import { MAX_CHARACTERS, watchLines } from "./lines.ts";
import { type Surroundings, startTree } from "./tree.ts";

/** A process that escaped its parent can hold the pipes open for ever. */
const DRAIN_MS = 1000;
const MAX_OUTPUT_CHARACTERS = 4096;
const MAX_TEXT_CHARACTERS = 300;

export interface ClientCommand extends Surroundings {
  command: string[];
  /** When it is killed. */
  timeoutMs: number;
  /** What a driver is to do. */
  plan?: Plan;
  /** A client that proves to be a driver gets the time that its plan can take, on top. */
  roomForPlan?: boolean;
  /** The server that it is to start, on stdio. */
  serverCommand?: string;
  /** What an agent is to be asked. */
  prompt?: string;
  /** Runs if it has exited by itself, before what it has left running is killed. */
  afterExit?(): Promise<void>;
  /** Kills it before its time. */
  signal?: AbortSignal;
}

/** What can be seen of a client from outside its process. It is small, and fit for a report. */
export interface ClientResult {
  /** Null if it was killed at the timeout. */
  exit: number | null;
  durationMs: number;
  /**
   * From its last line of output, if that is a JSON object with an `outcome`. Else, of a driver,
   * that of the first step that did not succeed.
   */
  outcome: string | null;
  /** That whole object, if it is small. */
  output?: Record<string, unknown>;
  /** The last line that it wrote there, if it failed. */
  stderr?: string;
  /** Of a driver. */
  steps?: StepSummary[];
  /** Why a driver's report cannot be relied on. */
  flaw?: string;
  /** Of an agent: the end of all that it printed, and what it asked for. */
  printed?: string;
  asked?: { api: string; model?: string };
}

export interface SeenClient {
  result: ClientResult;
  /** It holds whole results, so it is to be judged and let go. */
  evidence: ClientEvidence;
}

/** Runs the user's client once, against `url`. All that it prints goes through `hide`. */
export async function runClient(
  client: ClientCommand,
  url: string,
  hide: (text: string) => string,
): Promise<SeenClient> {
  const { command, timeoutMs, plan, roomForPlan, env, folder, signal, serverCommand, prompt } =
    client;
  const values: Record<string, string | undefined> = { url, command: serverCommand, prompt };
  const { child, kill } = await startTree(
    command.map((word) =>
      word.replace(/\{(url|command|prompt)\}/g, (all, name) => values[name] ?? all),
    ),
    {
      stdin: "ignore",
      folder,
      env: {
        ...env,
        MCP_URL: url,
        MCP_COMMAND: serverCommand,
        ...(prompt !== undefined && { MCP_PROMPT: prompt }),
        ...(plan && { MISFIRE_PLAN: JSON.stringify(plan) }),
      },
    },
  );
  const started = performance.now();
  const driver = new DriverReport(plan);
  const printed = new Transcript();
  // A driver's evidence is its report, so its other output takes no room.
  const keep = (line: string) => driver.hello ?? printed.add(line);
  let lastLine = "";
  const finishStdout = watchLines(child.stdout, (raw) => {
    const line = hide(raw);
    if (driver.take(line)) return;
    lastLine = line;
    keep(line);
  });
  const finishStderr = watchLines(child.stderr, (line) => keep(hide(line)));
  const complaint = watchComplaint(child.stderr);
  const drained = new Promise((resolve) => child.once("close", resolve));

  const extraMs = () => (plan && roomForPlan && driver.hello ? longestMs(plan) : 0);
  const exit = await exitWithin(child, timeoutMs, extraMs, signal);
  const durationMs = Math.round(performance.now() - started);
  try {
    if (exit !== null) await client.afterExit?.();
  } finally {
    kill();
  }
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  finishStdout();
  finishStderr();

  const stderr = exit !== 0 && clip(hide(complaint()), MAX_TEXT_CHARACTERS);
  const result = { exit, durationMs, ...readLastLine(lastLine), ...(stderr && { stderr }) };
  const { hello, flaw } = driver;
  if (!hello || !plan) {
    const { outcome } = result;
    const output = printed.whole();
    return { result, evidence: { kind: "command", exit, durationMs, outcome, output } };
  }
  const steps = driver.summaries();
  return {
    result: { ...result, outcome: result.outcome ?? outcomeOf(steps), steps, flaw },
    evidence: flaw
      ? { kind: "none" }
      : { kind: "driver", hello, plan, steps: driver.steps(), exit },
  };
}

/** The exit code, or null if the time ran out. `extraMs` is asked once `timeoutMs` have passed. */
export function exitWithin(
  child: ChildProcess,
  timeoutMs: number,
  extraMs = () => 0,
  stop?: AbortSignal,
) {
  return new Promise<number | null>((resolve) => {
    stop?.addEventListener("abort", () => resolve(null));
    let timer = setTimeout(() => {
      timer = setTimeout(resolve, extraMs(), null);
    }, timeoutMs);
    child.once("exit", (code, signal) => {
      clearTimeout(timer);
      resolve(signal ? signalExitCode(signal) : code);
    });
  });
}

/** All of a command's output, or none if it is too long: with a part, the rest would seem lost. */
class Transcript {
  #text: string | undefined = "";

  add(line: string) {
    if (this.#text === undefined) return;
    const fits = this.#text.length + line.length < MAX_CHARACTERS;
    this.#text = fits ? `${this.#text}${line}\n` : undefined;
  }

  whole = () => this.#text;
}

function readLastLine(line: string): Pick<ClientResult, "outcome" | "output"> {
  const output = z.record(z.string(), z.unknown()).safeParse(jsonOrText(line)).data;
  if (!output) return { outcome: null };
  const { outcome = null } = output;
  const text = typeof outcome === "string" ? outcome : JSON.stringify(outcome);
  return {
    outcome: outcome === null ? null : clip(text, MAX_TEXT_CHARACTERS),
    ...(line.length <= MAX_OUTPUT_CHARACTERS && { output }),
  };
}

function outcomeOf(steps: StepSummary[]): string | null {
  const failed = steps.find(({ outcome }) => outcome !== "success");
  return (failed ?? steps[0])?.outcome ?? null;
}
