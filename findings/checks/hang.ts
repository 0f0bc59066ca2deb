import {
  type Check,
  type Defect,
  type Driver,
  needsDriver,
  type Seen,
  TOO_SLOW,
  type Verdict,
} from "../check.ts";
import { DOING } from "../failure.ts";
import {
  endOf,
  given,
  isAwaited,
  isListen,
  isResume,
  LATE_NOTICE_MS,
  noticeDelayMs,
  type Row,
  startOf,
} from "../rows.ts";
import { isCallStep, type TakenStep, timedOut } from "../steps.ts";
import {
  COMMAND_IDLE_MS,
  commandIdleMs,
  idleMs,
  lastAwaited,
  underLoad,
  waitedInVain,
} from "../waiting.ts";
import { seconds } from "../words.ts";

/** After these a client may rightly be waiting: for a person to sign in, or for a limit to pass. */
const WORTH_A_WAIT = new Set([401, 403, 429]);

/** Whether the response had ended in a way that leaves no answer to wait for. */
function isPlainFailure(row: Row, seen: Seen): boolean {
  // On a shared stream, a message that cannot be read says nothing of any one request.
  if (isOnChannel(row, seen)) return row.outcome === "rpc_error" || endedWithConnection(row, seen);
  if (row.phase === "auth" || WORTH_A_WAIT.has(row.status ?? 0)) return false;
  // A stream that resumed once may resume again, after a backoff.
  if (isResume(row) && row.status === 200) return false;
  return ["no_answer", "malformed", "http_error", "rpc_error"].includes(row.outcome);
}

const isOnChannel = (row: Row, { connections }: Seen) =>
  connections.length > 0 && (row.httpMethod === "stdio" || row.status === 202);

/** The rows of a connection that ends are settled in one go. */
const TOGETHER_MS = 100;

const endedWithConnection = (row: Row, { connections }: Seen) =>
  row.outcome === "no_answer" &&
  !row.cancelled &&
  connections.some((connection) => Math.abs(endOf(connection) - endOf(row)) < TOGETHER_MS);

function waitedOn(row: Row, ms: number, seen: Seen): Defect {
  if (!endedWithConnection(row, seen)) return waitedOnResponse(row, ms);
  const what = seen.transport === "stdio" ? "process" : "stream";
  return {
    ...waitedOnResponse(row, ms),
    cause: `waits_for_dead_${what}`,
    title: `Waits for its timeout when the server's ${what} has ended`,
    evidence: `The ${what} ended before it had answered, and the client waited ${seconds(ms)} more.`,
    remedy: `When the ${what} ends, fail every request that is open on it.`,
  };
}

const waitedOnResponse = (row: Row, ms: number): Defect => ({
  cause: "waits_after_failure",
  severity: "medium",
  title: "Waits for its timeout when a response has ended with no answer",
  evidence: `The request ${row.method ?? "to resume"} got ${given(row)}, and the client waited ${seconds(ms)} more.`,
  why: "With a usual timeout of a minute, the application stands still that long, and is then told of a timeout and not of the cause.",
  remedy:
    "When a request's HTTP response ends, cannot be resumed and held no answer to it, fail the request.",
});

export const failsFast: Check = (seen) => {
  const { driver } = seen;
  return driver ? driver.steps.map((step) => stepWait(seen, driver, step)) : waitInRecord(seen);
};

function stepWait(seen: Seen, driver: Driver, step: TakenStep): Verdict {
  const report = step.reports.find(({ outcome }) => outcome === "error" || outcome === "hang");
  const last = lastAwaited(step);
  if (!report || !last || !isPlainFailure(last, seen) || step.planned.do === "close")
    return undefined;
  if (!waitedInVain(driver, step)) {
    // On a slow machine the failure comes so late that too little of the timeout is left to tell.
    const unclear = timedOut(driver.plan, step) && idleMs(step) >= driver.plan.timeoutMs / 3;
    return unclear ? TOO_SLOW : undefined;
  }
  if (last.status === 503 && report.outcome === "hang") {
    return { doubt: "The client may have been backing off after a 503. Give it a longer timeout." };
  }
  return underLoad(driver) ? TOO_SLOW : waitedOn(last, idleMs(step), seen);
}

function waitInRecord(seen: Seen): Verdict {
  const { rows, command } = seen;
  // A client that cancels a request was still waiting for it, unless it had gone on to resume it.
  for (const row of rows.some(isResume) ? [] : rows.filter((it) => isPlainFailure(it, seen))) {
    const ms = noticeDelayMs(row, rows) ?? 0;
    if (ms >= LATE_NOTICE_MS) return waitedOn(row, ms, seen);
  }
  const last = rows.findLast(isAwaited);
  if (!command || !last) return needsDriver("how long the client waited");
  const idle = commandIdleMs(seen);
  const stuck =
    command.exit === null || command.outcome === "timeout" || command.outcome === "hang";
  if (
    stuck &&
    idle >= COMMAND_IDLE_MS &&
    isPlainFailure(last, seen) &&
    !last.cancelled &&
    last.status !== 503
  )
    return waitedOn(last, idle, seen);
  const awaited = rows.filter(isAwaited);
  const wentOn = awaited.every((row, index) => {
    const next = awaited[index + 1];
    return (
      !isPlainFailure(row, seen) || (next ? startOf(next) - endOf(row) : idle) < LATE_NOTICE_MS
    );
  });
  const timed = command.exit !== null && command.durationMs !== undefined;
  return wentOn && timed ? undefined : needsDriver("how long the client waited");
}

/** A sweep's stalls outlast the timeout by a second, and a timer may be this late. */
const GRACE_MS = 800;

export const timesOut: Check = ({ driver, rows, run, transport }) => {
  const gaveUp = rows.some((row) => isAwaited(row) && row.cancelled);
  if (!driver) return gaveUp ? undefined : needsDriver("which timeout the client has");
  const { timeoutMs } = driver.plan;
  return driver.steps.map((step): Verdict => {
    const { planned, calls, reports, end } = step;
    const opening = step.rows.findLast(
      ({ method }) => method === "initialize" || method === "server/discover",
    );
    const last = planned.do === "connect" ? opening : calls.at(-1);
    // A call that a process never read has no row.
    const unread = transport === "stdio" && isCallStep(step) && reports[0]?.outcome === "hang";
    if (!reports.every(({ outcome }) => outcome === "success" || outcome === "hang"))
      return undefined;
    const waited = last
      ? Math.min(end, endOf(last)) - startOf(last)
      : unread
        ? end - step.start
        : 0;
    if (waited < timeoutMs + GRACE_MS) return undefined;
    if (planned.do === "connect") {
      return {
        doubt: `The client was still waiting to connect after ${seconds(waited)}. It may have a longer timeout for that: see that it has one.`,
      };
    }
    if (run.facts.injected + run.facts.questions + run.facts.tasks > 0) {
      return {
        doubt: `Progress, questions and tasks may hold off a timeout, and the client was still waiting after ${seconds(waited)}. See that it has a maximum.`,
      };
    }
    if (underLoad(driver)) return TOO_SLOW;
    return {
      cause: "no_timeout",
      severity: "medium",
      title: "Does not hold a call to its timeout",
      evidence: `The client was given a timeout of ${seconds(timeoutMs)}, and was still waiting for one request after ${seconds(waited)}.`,
      why: "A server that stalls holds the application for as long as it likes.",
      remedy:
        "Put one deadline on the whole call, body included, and cancel the call when it passes. A driver has to hand timeoutMs to its client.",
    };
  });
};

/** How long after a step the server may notice a hang-up that ended it. */
const HANG_UP_MS = 250;

export const listensAside: Check = ({ driver }) => {
  if (!driver) return needsDriver("how long the client waited");
  return driver.steps.map((step): Verdict => {
    const listen = step.rows.find((row) => isListen(row) && row.status === null);
    if (!listen || step.planned.do === "pause" || !timedOut(driver.plan, step)) return undefined;
    // A client that was merely slow would have left the stream open, or had a request under way.
    const half = (startOf(listen) + endOf(listen)) / 2;
    const busy = step.rows.some(
      (row) => isAwaited(row) && startOf(row) < half && endOf(row) > half,
    );
    const waited = endOf(listen) - startOf(listen);
    if (busy || endOf(listen) > step.end + HANG_UP_MS || waited < (2 / 3) * driver.plan.timeoutMs)
      return undefined;
    if (underLoad(driver)) return TOO_SLOW;
    return {
      cause: "waits_for_listening_stream",
      severity: "medium",
      title: "Waits out its timeout for the listening stream",
      evidence: `${DOING[step.planned.do]} took ${seconds(step.end - step.start)}, and ended only when the client gave up a listening stream that had no headers yet.`,
      why: "Behind a proxy that buffers, every connection takes a whole timeout, which is usually a minute.",
      remedy: "Open the listening stream in the background, and do not wait for it.",
    };
  });
};
