import { type Check, type Defect, needsDriver, TOO_SLOW } from "../check.ts";
import { endOf, startOf } from "../rows.ts";
import { underLoad } from "../waiting.ts";
import { seconds } from "../words.ts";

export const closes: Check = ({ driver, rows, run }) => {
  if (!driver) return needsDriver("when the client closed");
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

const leaked = (evidence: string): Defect => ({
  cause: "stream_outlives_close",
  severity: "medium",
  title: "Keeps a stream after it has closed",
  evidence,
  why: "A long-lived application gains a connection for each client that it closes, until it or the server runs out.",
  remedy: "On close, abort every open request, and clear the timer that reconnects.",
});
