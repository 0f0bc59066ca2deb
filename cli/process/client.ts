import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Plan } from "../../driver/plan.ts";
import type { ClientEvidence } from "../../findings/types.ts";
import { jsonOrText } from "../params.ts";
import { clip } from "../terminal.ts";
import type { DriverPool, Lease } from "./driver-pool.ts";
import { DriverReport, longestMs, type StepSummary } from "./driver-report.ts";
import { signalExitCode } from "./exit.ts";
import { watchComplaint } from "./last-line.ts";
import { MAX_CHARACTERS, watchLines } from "./lines.ts";
import { type Surroundings, startTree } from "./tree.ts";

/** A process that escaped its parent can hold the pipes open for ever. */
const DRAIN_MS = 1000;
/** A driver that takes longer than this to connect is waiting, and not working. */
const CONNECT_MS = 400;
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
  /** Where a driver's process comes from. With `fresh`, it must be a new one. */
  pool?: DriverPool | undefined;
  fresh?: boolean;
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
  /** Its process had served another case. */
  reused?: boolean;
}

/** Runs the user's client once, against `url`. All that it prints goes through `hide`. */
export async function runClient(
  client: ClientCommand,
  url: string,
  hide: (text: string) => string,
): Promise<SeenClient> {
  const { timeoutMs, plan, roomForPlan, signal, pool } = client;
  const lease = await launch(client, url);
  const { child, reused } = lease;
  const started = performance.now();
  const driver = new DriverReport(plan);
  const ready = new AbortController();
  const printed = new Transcript();
  // A driver's evidence is its report, so its other output takes no room.
  const keep = (line: string) => driver.hello ?? printed.add(line);
  let lastLine = "";
  const finishStdout = watchLines(child.stdout, (raw) => {
    const line = hide(raw);
    if (!driver.take(line)) {
      lastLine = line;
      keep(line);
    } else if (driver.ready === undefined) lease.restIn(driver.steps().length > 0 ? 0 : CONNECT_MS);
    else if (pool) ready.abort();
  });
  const finishStderr = watchLines(child.stderr, (line) => keep(hide(line)));
  const complaint = watchComplaint(child.stderr);
  const drained = once(child, "close", { signal: ready.signal }).catch(() => {});

  const extraMs = () => (plan && roomForPlan && driver.hello ? longestMs(plan) : 0);
  const stop = AbortSignal.any([ready.signal, ...(signal ? [signal] : [])]);
  const exit = (await exitWithin(child, timeoutMs, extraMs, stop)) ?? driver.ready ?? null;
  const durationMs = Math.round(performance.now() - started);
  lease.restIn(0);
  if (ready.signal.aborted) {
    for (const stream of [child.stdout, child.stderr]) stream?.removeAllListeners("data");
    pool?.takeBack(lease);
  } else {
    try {
      if (exit !== null) await client.afterExit?.();
    } finally {
      lease.kill();
    }
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
  finishStdout();
  finishStderr();

  const stderr = exit !== 0 && clip(hide(complaint()), MAX_TEXT_CHARACTERS);
  const result = { exit, durationMs, ...readLastLine(lastLine), ...(stderr && { stderr }) };
  const { hello, flaw } = driver;
  if (!hello || !plan) {
    const { outcome } = result;
    const output = printed.whole();
    return { result, reused, evidence: { kind: "command", exit, durationMs, outcome, output } };
  }
  const steps = driver.summaries();
  return {
    result: { ...result, outcome: result.outcome ?? outcomeOf(steps), steps, flaw },
    reused,
    evidence: flaw
      ? { kind: "none" }
      : { kind: "driver", hello, plan, steps: driver.steps(), exit },
  };
}

async function launch(client: ClientCommand, url: string): Promise<Lease> {
  const { command, plan, env, folder, serverCommand, prompt, pool, fresh } = client;
  const values: Record<string, string | undefined> = { url, command: serverCommand, prompt };
  const start = () =>
    startTree(
      command.map((word) =>
        word.replace(/\{(url|command|prompt)\}/g, (all, name) => values[name] ?? all),
      ),
      {
        stdin: pool?.reusable ? "pipe" : "ignore",
        folder,
        env: {
          // These are the upstream's, and a client's output goes into reports.
          MISFIRE_SERVER_TOKEN: undefined,
          MISFIRE_SERVER_HEADERS: undefined,
          ...env,
          MCP_URL: url,
          MCP_COMMAND: serverCommand,
          ...(prompt !== undefined && { MCP_PROMPT: prompt }),
          ...(plan && { MISFIRE_PLAN: JSON.stringify(plan) }),
          ...(pool?.reusable && { MISFIRE_JOBS: "stdin" }),
        },
      },
    );
  if (pool && plan) return pool.lend({ url, plan }, start, fresh);
  return { ...(await start()), reused: false, restIn() {} };
}

/** The exit code, or null if the time ran out. `extraMs` is asked once `timeoutMs` have passed. */
export function exitWithin(
  child: ChildProcess,
  timeoutMs: number,
  extraMs = () => 0,
  stop?: AbortSignal,
) {
  return new Promise<number | null>((resolve) => {
    let timer = setTimeout(() => {
      timer = setTimeout(end, extraMs(), null);
    }, timeoutMs);
    function end(code: number | null, signal?: NodeJS.Signals | null) {
      clearTimeout(timer);
      child.off("exit", end);
      resolve(signal ? signalExitCode(signal) : code);
    }
    stop?.addEventListener("abort", () => end(null));
    child.once("exit", end);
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
