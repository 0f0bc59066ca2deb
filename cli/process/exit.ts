import { constants } from "node:os";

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

/** Left to itself, a signal ends Node without the exit event, and so without `atExit`. */
export function exitOnSignals(): void {
  for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit(signalExitCode(signal)));
}
