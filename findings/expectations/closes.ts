import { clauses } from "../../core/clauses.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { endOf, startOf } from "../rows.ts";
import type { Step, Transcript } from "../transcript.ts";
import { seconds } from "../words.ts";

const PROCESS_OUTLIVES_CLOSE: FindingText = {
  cause: "process_outlives_close",
  severity: "medium",
  title: "Leaves the server's process running",
  why: "Each use leaves a process behind, with its memory, its ports and its locks.",
  remedy: "Close its input and wait. Then send SIGTERM and wait, and then SIGKILL.",
};

const STREAM_OUTLIVES_CLOSE: FindingText = {
  cause: "stream_outlives_close",
  severity: "medium",
  title: "Leaves a stream open after the client is closed",
  why: "A long-lived application gains a connection for each client that it closes, until it or the server runs out.",
  remedy: "On close, abort every open request, and clear the timer that reconnects.",
};

export const closes: Expectation = {
  says: "Leaves no stream or process open, and opens none, after it has closed",
  code: "leak",
  clause: clauses.shutdown,
  holds: "scripts",
  explains: ["leak"],
  needs: ["close"],
  check(transcript) {
    const { leftRunning, run, steps, transport, connections } = transcript;
    if (leftRunning === false) return met();
    if (leftRunning)
      return broken(PROCESS_OUTLIVES_CLOSE, "The client exited, and the server's process ran on.");
    if (run.current)
      return unknown("A gateway's streams outlive its clients, so a leak cannot be seen.");
    if (steps.some((step) => step.do === "connect" && step.outcome === "hang"))
      return unknown("The client was still connecting, so there was nothing that it could close.");
    const [close, linger] = steps.slice(-2);
    if (close?.do !== "close" || linger?.do !== "pause" || close.outcome !== "success")
      return unknown("The client did not close cleanly, so what it left open does not show.");
    if (transport === "http") return judgeStreams(transcript, linger);
    if (!connections.some((row) => endOf(row) >= linger.end)) return met();
    const evidence = `The server's process was still running ${seconds(linger.end - close.end)} after the client had closed.`;
    return broken(PROCESS_OUTLIVES_CLOSE, evidence, { step: linger, timed: true });
  },
};

function judgeStreams({ rows }: Transcript, linger: Step) {
  const grounds = { step: linger, timed: true };
  // What is under way at the close may take a moment to stop.
  const late = (linger.start + linger.end) / 2;
  const streams = rows.filter(({ phase }) => phase === "listen");
  const reopened = streams.find((row) => startOf(row) > late);
  if (reopened) {
    const evidence = `The client opened a stream ${seconds(startOf(reopened) - linger.start)} after it had closed.`;
    return broken(STREAM_OUTLIVES_CLOSE, evidence, grounds);
  }
  const open = streams.filter((row) => endOf(row) >= linger.end);
  if (open.length === 0) return met();
  // A stream that outlasts the process too was not the client's to end: the server missed the hang-up.
  if (open.every((row) => endOf(row) === Infinity))
    return unknown(
      "The server did not notice the end of the client either. Sweep on a local server.",
    );
  const evidence = `A stream stayed open for ${seconds(linger.end - linger.start)} after the client had closed, until its process ended.`;
  return broken(STREAM_OUTLIVES_CLOSE, evidence, grounds);
}
