import {
  broken,
  type Expectation,
  type FindingText,
  met,
  tooSlow,
  unknown,
  type Verdict,
} from "../expectation.ts";
import { endOf, given, isResume, LATE_NOTICE_MS, noticeDelayMs, type Row } from "../rows.ts";
import { hasFailed, type Step, type Transcript } from "../transcript.ts";
import { allowedMs, idleMs, lastAwaited, waitedInVain } from "../waiting.ts";
import { seconds } from "../words.ts";

export const WAITS_AFTER_FAILURE: FindingText = {
  cause: "waits_after_failure",
  severity: "medium",
  title: "Waits for its timeout when a response has ended with no answer",
  why: "With a usual timeout of a minute, the application is blocked that long, and then gets a timeout error that hides the cause.",
  remedy:
    "When a request's HTTP response ends, cannot be resumed and held no answer to it, fail the request.",
};

const WAITS_FOR_DEAD_PROCESS: FindingText = {
  ...WAITS_AFTER_FAILURE,
  cause: "waits_for_dead_process",
  title: "Waits for its timeout when the server's process has ended",
  remedy: "When the process ends, fail every request that is open on it.",
};

const WAITS_FOR_DEAD_STREAM: FindingText = {
  ...WAITS_AFTER_FAILURE,
  cause: "waits_for_dead_stream",
  title: "Waits for its timeout when the server's stream has ended",
  remedy: "When the stream ends, fail every request that is open on it.",
};

export const failsFast: Expectation = {
  says: "Fails a request once no answer can come",
  code: "hang",
  holds: "always",
  explains: ["vague_error"],
  ofFailure: true,
  needs: ["times"],
  check: (transcript, { listed }) =>
    transcript.steps
      .filter((step) => step.do !== "pause" && step.do !== "close")
      .map((step) => judgeStep(transcript, step, listed)),
  /** A client that cancels a request was still waiting for it, unless it went on to resume it. */
  byRecord(transcript) {
    const { rows } = transcript;
    const ended = rows.some(isResume) ? [] : rows.filter((row) => isPlainFailure(row, transcript));
    return ended.map((row) => {
      const ms = noticeDelayMs(row, rows) ?? 0;
      return ms >= LATE_NOTICE_MS ? waitedOn(row, ms, transcript) : undefined;
    });
  },
};

function judgeStep(transcript: Transcript, step: Step, listed: boolean): Verdict | undefined {
  const last = lastAwaited(step);
  if (step.outcome === "crash") return undefined;
  if (step.outcome === "success" || !last || !isPlainFailure(last, transcript)) return met();
  const idle = idleMs(step);
  if (waitedInVain(transcript, step)) {
    const mayBackOff = last.status === 503 || last.retryOf !== null;
    if (step.outcome === "hang" && mayBackOff)
      return unknown("The client may have been backing off before a retry. State its timeout.");
    return waitedOn(last, noticeDelayMs(last, transcript.rows) ?? idle, transcript, step);
  }
  // On a slow machine the failure comes so late that too little of the timeout is left to tell.
  if (step.timedOut) return idle >= allowedMs(transcript, step) / 3 ? tooSlow(step) : met();
  if (idle < (transcript.timeoutMs ?? LATE_NOTICE_MS)) return met();
  const slow = `The client took ${seconds(idle)} to go on after the failure, and named no timeout.`;
  return listed || hasFailed(step) ? unknown(slow, { step, timed: true }) : undefined;
}

/** Whether the response had ended in a way that leaves no answer to wait for. */
function isPlainFailure(row: Row, transcript: Transcript): boolean {
  const { connections, run } = transcript;
  // On a shared stream, a message that cannot be read says nothing of any one request.
  if (connections.length > 0 && (row.httpMethod === "stdio" || row.status === 202))
    return row.outcome === "rpc_error" || endedWithConnection(row, transcript);
  // A client may rightly wait for a limit to pass, or for a person if there is somewhere to sign in.
  const ofSignIn = row.phase === "auth" || row.status === 401 || row.status === 403;
  if (row.status === 429 || (ofSignIn && run.script.server?.oauth)) return false;
  // A stream that resumed once may resume again, after a backoff.
  if (isResume(row) && row.status === 200) return false;
  return ["no_answer", "malformed", "http_error", "rpc_error"].includes(row.outcome);
}

/** The rows of a connection that ends are settled in one go. */
const TOGETHER_MS = 100;

const endedWithConnection = (row: Row, { connections }: Transcript) =>
  row.outcome === "no_answer" &&
  !row.cancelled &&
  connections.some((connection) => Math.abs(endOf(connection) - endOf(row)) < TOGETHER_MS);

function waitedOn(row: Row, ms: number, transcript: Transcript, step?: Step): Verdict {
  const waited = `and the client waited ${seconds(ms)} more.`;
  const grounds = { step, timed: true };
  if (!endedWithConnection(row, transcript)) {
    const evidence = `The request ${row.method ?? "to resume"} got ${given(row)}, ${waited}`;
    return broken(WAITS_AFTER_FAILURE, evidence, grounds);
  }
  return transcript.transport === "stdio"
    ? broken(WAITS_FOR_DEAD_PROCESS, `The process ended with no answer, ${waited}`, grounds)
    : broken(WAITS_FOR_DEAD_STREAM, `The stream ended with no answer, ${waited}`, grounds);
}
