import {
  type Check,
  type Defect,
  needsDriver,
  type Seen,
  TOO_SLOW,
  type Verdict,
} from "../check.ts";
import { endOf, startOf } from "../rows.ts";
import { underLoad } from "../waiting.ts";
import { seconds } from "../words.ts";

export const closes: Check = (seen) => {
  const { driver, rows, run, transport, connections } = seen;
  if (!driver)
    return transport === "stdio" ? leavesProcess(seen) : needsDriver("when the client closed");
  if (run.current)
    return { doubt: "A gateway's streams outlive its clients. Sweep without --current." };
  const [close, linger] = driver.steps.slice(-2);
  if (
    close?.planned.do !== "close" ||
    linger?.planned.do !== "pause" ||
    close.reports[0]?.outcome !== "success"
  ) {
    return { doubt: "The client did not close cleanly, so what it left open does not show." };
  }
  if (transport === "stdio") {
    if (!connections.some((row) => endOf(row) >= linger.end)) return undefined;
    const stayed = seconds(linger.end - close.end);
    return underLoad(driver)
      ? TOO_SLOW
      : leakedProcess(
          `The server's process was still running ${stayed} after the client had closed.`,
        );
  }
  // What is under way at the close may take a moment to stop.
  const late = (linger.start + linger.end) / 2;
  const streams = rows.filter(({ phase }) => phase === "listen");
  const reopened = streams.find((row) => startOf(row) > late);
  const open = streams.filter((row) => endOf(row) >= linger.end);
  if (!reopened && open.length === 0) return undefined;
  if (underLoad(driver)) return TOO_SLOW;
  if (reopened)
    return leaked(
      `The client opened a stream ${seconds(startOf(reopened) - close.end)} after it had closed.`,
    );
  // A stream that outlasts the process too was not the client's to end: the server missed the hang-up.
  const runEnd = run.endedAt === null ? Infinity : Date.parse(run.endedAt);
  if (open.every((row) => endOf(row) >= runEnd)) {
    return {
      doubt:
        "The server did not notice the end of the client's process either. Sweep on a local server.",
    };
  }
  return leaked(
    `A stream stayed open for ${seconds(linger.end - close.end)} after the client had closed, until its process ended.`,
  );
};

/** Of a client whose own process has ended. */
export function leavesProcess({ leftRunning }: Seen): Verdict {
  if (leftRunning === undefined)
    return { doubt: "The client did not exit by itself, so what it leaves running does not show." };
  return leftRunning
    ? leakedProcess("The client exited, and the server's process ran on.")
    : undefined;
}

const leakedProcess = (evidence: string): Defect => ({
  cause: "process_outlives_close",
  severity: "medium",
  title: "Leaves the server's process running",
  evidence,
  why: "Each use leaves a process behind, with its memory, its ports and its locks.",
  remedy: "Close its input and wait. Then send SIGTERM and wait, and then SIGKILL.",
});

const leaked = (evidence: string): Defect => ({
  cause: "stream_outlives_close",
  severity: "medium",
  title: "Keeps a stream after it has closed",
  evidence,
  why: "A long-lived application gains a connection for each client that it closes, until it or the server runs out.",
  remedy: "On close, abort every open request, and clear the timer that reconnects.",
});
