import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";

/** How long work gets to undo itself after a signal. */
const UNWIND_MS = 3000;

const tasks = new Set<() => void>();

function runTasks() {
  for (const task of [...tasks].reverse()) task();
}

/** Makes sure that `task` has run by the time this process exits. Gives a way to run it sooner. */
export function atExit(task: () => void): () => void {
  const once = () => {
    if (!tasks.delete(once)) return;
    if (tasks.size === 0) process.off("exit", runTasks);
    task();
  };
  if (tasks.size === 0) process.on("exit", runTasks);
  tasks.add(once);
  return once;
}

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The exit code that a shell gives a process that this signal ended. */
export const signalExitCode = (signal: NodeJS.Signals) => 128 + constants.signals[signal];

const exitFor = (signal: NodeJS.Signals) => process.exit(signalExitCode(signal));

let onSignal: (signal: NodeJS.Signals) => void = exitFor;
const passOn = (signal: NodeJS.Signals) => onSignal(signal);

/** Left to itself, a signal ends Node without the exit event, and so without `atExit`. */
export function exitOnSignals(): void {
  for (const signal of STOP_SIGNALS) process.on(signal, passOn);
}

/** Miniflare exits at once on a signal. Its clean-up also runs on the exit event, which is enough. */
function dropOtherHandlers() {
  for (const signal of STOP_SIGNALS)
    for (const handler of process.listeners(signal))
      if (handler !== passOn) process.off(signal, handler);
}

/** From now on it is up to `handler` to end the process. */
export function handleSignals(handler: typeof onSignal): void {
  onSignal = handler;
}

/** For work that has something to put back on a server: a signal aborts it before the exit. */
export async function unwindOnSignal<T>(work: (aborted: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  dropOtherHandlers();
  onSignal = (signal) => {
    controller.abort(signal);
    setTimeout(exitFor, UNWIND_MS, signal);
  };
  try {
    return await work(controller.signal);
  } finally {
    onSignal = exitFor;
    if (controller.signal.aborted) exitFor(controller.signal.reason);
  }
}

export const exitCodeOf = (code: number | null, signal: NodeJS.Signals | null): number | null =>
  signal ? signalExitCode(signal) : code;

/** The exit code, or null if the time ran out or `stop` came first. */
export function exitWithin(
  child: ChildProcess,
  ms: number,
  stop?: AbortSignal,
): Promise<number | null> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, ms, null);
    function end(code: number | null, signal: NodeJS.Signals | null = null) {
      clearTimeout(timer);
      child.off("exit", end);
      resolve(exitCodeOf(code, signal));
    }
    stop?.addEventListener("abort", () => end(null));
    child.once("exit", end);
  });
}
