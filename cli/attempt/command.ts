/** Runs a client as a plain command: from its start to its exit, with nothing on its input. */

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { CommandEvidence } from "../../findings/from/command.ts";
import { jsonOrText } from "../params.ts";
import { exitWithin } from "../process/exit.ts";
import { watchComplaint } from "../process/last-line.ts";
import { MAX_CHARACTERS, watchLines } from "../process/lines.ts";
import { type Surroundings, startTree, type Tree } from "../process/tree.ts";
import { clip } from "../terminal.ts";
import type { Job, Program } from "./launcher.ts";
import type { ClientResult } from "./result.ts";

/** A process that escaped its parent can hold the pipes open for ever. */
export const DRAIN_MS = 1000;
export const MAX_TEXT_CHARACTERS = 300;
const MAX_OUTPUT_CHARACTERS = 4096;

export type Start = Pick<Program, "command" | "prompt"> & Surroundings;
type Target = Pick<Job, "url" | "serverCommand" | "healthyUrl">;

export function startClient(
  { command, env, folder, prompt }: Start,
  { url, serverCommand, healthyUrl }: Target,
  stdin: "pipe" | "ignore",
): Promise<Tree> {
  const values: Record<string, string | undefined> = {
    url,
    healthyUrl,
    command: serverCommand,
    prompt,
  };
  const words = command.map((word) =>
    word.replace(/\{(url|healthyUrl|command|prompt)\}/g, (all, name) => values[name] ?? all),
  );
  return startTree(words, {
    stdin,
    folder,
    env: {
      // These are the upstream's, and a client's output goes into reports.
      MISFIRE_SERVER_TOKEN: undefined,
      MISFIRE_SERVER_HEADERS: undefined,
      ...env,
      MCP_URL: url,
      MCP_HEALTHY_URL: healthyUrl,
      MCP_COMMAND: serverCommand,
      ...(prompt !== undefined && { MCP_PROMPT: prompt }),
    },
  });
}

export interface Watched extends Start {
  timeoutMs: number;
  /** Kills it before its time. */
  signal?: AbortSignal;
  onLine?(line: string): void;
}

export async function runCommand(
  client: Watched,
  job: Target & Pick<Job, "hide" | "leftRunning">,
): Promise<{ result: ClientResult; evidence: CommandEvidence }> {
  const { child, kill } = await startClient(client, job, "ignore");
  const started = Date.now();
  // With only a part of the output, the rest would seem lost. So it is kept whole or not at all.
  let output: string | undefined = "";
  const keep = (line: string) => {
    const fits = output !== undefined && output.length + line.length < MAX_CHARACTERS;
    output = fits ? `${output}${line}\n` : undefined;
  };
  let lastLine = "";
  const finishStdout = watchLines(child.stdout, (line) => {
    lastLine = job.hide(line);
    keep(lastLine);
    client.onLine?.(lastLine);
  });
  const finishStderr = watchLines(child.stderr, (line) => keep(job.hide(line)));
  const lastComplaint = watchComplaint(child.stderr);
  const drained = once(child, "close").catch(() => {});

  const exit = await exitWithin(child, client.timeoutMs, client.signal);
  const endedAt = Date.now();
  const leftRunning = await Promise.resolve(
    exit === null ? undefined : job.leftRunning?.(),
  ).finally(kill);
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  finishStdout();
  finishStderr();

  const complaint =
    (exit !== 0 && clip(job.hide(lastComplaint()), MAX_TEXT_CHARACTERS)) || undefined;
  const said = readLastLine(lastLine);
  return {
    result: {
      exit,
      durationMs: endedAt - started,
      ...said,
      ...(complaint && { stderr: complaint }),
    },
    evidence: {
      kind: "command",
      exit,
      complaint,
      endedAt,
      outcome: said.outcome,
      output,
      leftRunning,
    },
  };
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
