/** Whether the client failed, where neither the server nor a slow machine accounts for it. */

import type { Step } from "../driver/plan.ts";
import { type Doubt, type Driver, needsDriver, type Seen, TOO_SLOW } from "./check.ts";
import {
  isAwaited,
  isCall,
  LATE_NOTICE_MS,
  noticeDelayMs,
  type Row,
  wasTolerated,
} from "./rows.ts";
import { type TakenStep, timedOut } from "./steps.ts";
import { pollsInVain } from "./tasks.ts";
import type { CommandEvidence } from "./types.ts";
import { COMMAND_IDLE_MS, commandIdleMs, underLoad, waitedInVain } from "./waiting.ts";
import { quoted, seconds } from "./words.ts";

/** `failed` is a sentence. Undefined if the client did not fail. */
export type Failure = { failed: string } | Doubt | undefined;

export const DOING: Record<Step["do"], string> = {
  connect: "Connecting",
  list: "Listing the tools",
  listResources: "Listing the resources",
  listPrompts: "Listing the prompts",
  call: "The call",
  pause: "A pause",
  close: "Closing",
};

const REFUSED: Doubt = {
  doubt: "Misfire itself refused a request, so the case was not as it is meant. See the record.",
};

/** A sound answer that is no success: the tool's own error, or a question left to the application. */
const isNoSuccess = (row: Row | undefined) =>
  row !== undefined && ["tool_error", "rpc_error", "input_required"].includes(row.outcome);

/** The failure then follows from the mistake, which is a finding of its own. */
const isRefusedMistake = (row: Row, all: Row[]) =>
  (row.status ?? 0) >= 400 &&
  row.faults.length === 0 &&
  row.mistakes.some((code) => !wasTolerated(code, all));

/** The first failure to connect, to list the tools or to call. */
export function firstFailure(seen: Seen): Failure {
  const { driver, command } = seen;
  if (command) return commandFailure(seen, command);
  if (!driver) return needsDriver("whether the client succeeded");
  const needed = driver.steps.filter(({ planned }) =>
    ["connect", "list", "call"].includes(planned.do),
  );
  const failure = needed.map((step) => stepFailure(driver, step)).find(Boolean);
  return failure ?? (driver.exit === null ? STOPPED : undefined);
}

export const STOPPED: Doubt = {
  doubt: "The client was stopped at its time limit. Raise --timeout.",
};

export function stepFailure(driver: Driver, step: TakenStep): Failure {
  const report = step.reports.find(({ outcome }) => outcome !== "success");
  if (!report || isNoSuccess(step.calls.at(-1))) return undefined;
  const rows = [...step.rows, ...step.calls].filter(isAwaited);
  if (rows.some((row) => isRefusedMistake(row, driver.rows))) return undefined;
  if (rows.some(wasRefused)) return REFUSED;
  const gaveUp = timedOut(driver.plan, step) || rows.some(({ cancelled }) => cancelled);
  const inVain =
    waitedInVain(driver, step) ||
    step.calls.some((call) => pollsInVain(call, step.rows, driver.tasksAsk));
  if (gaveUp && (!inVain || underLoad(driver))) return TOO_SLOW;
  const doing = DOING[step.planned.do];
  if (report.outcome === "hang")
    return { failed: `${doing} had not ended after ${seconds(report.durationMs)}.` };
  return { failed: `${doing} failed${report.error ? ` with ${quoted(report.error)}` : ""}.` };
}

const wasRefused = (row: Row) => row.outcome === "refused";

function commandFailure(seen: Seen, { exit, outcome, output }: CommandEvidence): Failure {
  const { rows } = seen;
  const calls = rows.filter(isCall);
  if (isNoSuccess(calls.at(-1)) || calls.some((row) => row.outcome === "tool_error"))
    return undefined;
  if (exit === 0) {
    const shown = calls.some(({ markers }) => markers.some(({ word }) => output?.includes(word)));
    if (shown || outcome === "success") return undefined;
    return {
      doubt:
        "An exit code of 0 does not prove a success. Have the command print its result, or sweep a driver.",
    };
  }
  if (rows.some((row) => isRefusedMistake(row, rows))) return undefined;

  if (rows.some(wasRefused)) return REFUSED;
  const gaveUpEarly = (row: Row) =>
    row.cancelled && (noticeDelayMs(row, rows) ?? 0) < LATE_NOTICE_MS;
  if (rows.filter(isAwaited).some(gaveUpEarly)) return TOO_SLOW;
  if (exit !== null)
    return { failed: `The command exited with ${exit}, and with 0 on a healthy server.` };
  const idle = commandIdleMs(seen);
  if (idle < COMMAND_IDLE_MS) return STOPPED;
  return { failed: `The command was stopped ${seconds(idle)} after the server's last answer.` };
}
