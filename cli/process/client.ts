import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { jsonOrText } from "../params.ts";
import { clip } from "../terminal.ts";
import { signalExitCode } from "./exit.ts";
import { watchComplaint, watchLastLine } from "./last-line.ts";
import { startTree } from "./tree.ts";

/** A process that escaped its parent can hold the pipes open for ever. */
const DRAIN_MS = 1000;
const MAX_OUTPUT_CHARACTERS = 4096;
const MAX_TEXT_CHARACTERS = 300;

export interface ClientCommand {
  command: string[];
  timeoutMs: number;
}

/** What can be seen of a client from outside its process. */
export interface ClientResult {
  /** Null if it was killed at the timeout. */
  exit: number | null;
  durationMs: number;
  /** From its last line of output, if that is a JSON object with an `outcome`. */
  outcome: string | null;
  /** That whole object, if it is small. */
  output?: Record<string, unknown>;
  /** The last line that it wrote there, if it failed. */
  stderr?: string;
}

/** Runs the user's client once, against `url`. */
export async function runClient(
  { command, timeoutMs }: ClientCommand,
  url: string,
): Promise<ClientResult> {
  const { child, kill } = await startTree(
    command.map((word) => word.replaceAll("{url}", url)),
    { stdin: "ignore", env: { MCP_URL: url } },
  );
  const started = performance.now();
  const stdout = watchLastLine(child.stdout);
  const stderr = watchComplaint(child.stderr);
  const drained = new Promise((resolve) => child.once("close", resolve));

  const exit = await new Promise<number | null>((resolve) => {
    const timer = setTimeout(resolve, timeoutMs, null);
    child.once("exit", (code, signal) => {
      clearTimeout(timer);
      resolve(signal ? signalExitCode(signal) : code);
    });
  });
  const durationMs = Math.round(performance.now() - started);
  kill();
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();

  // Reports get shared, and clients like to quote their URL, whose key is a secret.
  const withoutKey = (text: string) => text.replaceAll(url.slice(url.lastIndexOf("/")), "/<key>");
  const complaint = exit !== 0 && clip(withoutKey(stderr()), MAX_TEXT_CHARACTERS);
  return {
    exit,
    durationMs,
    ...readLastLine(withoutKey(stdout())),
    ...(complaint && { stderr: complaint }),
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
