import { type Check, type Driver, needsDriver, type Seen, slug } from "../check.ts";
import { type Failure, STOPPED, stepFailure } from "../failure.ts";
import { given, isCall, isFaulted } from "../rows.ts";
import { isCallStep } from "../steps.ts";
import { seconds } from "../words.ts";

export const recovers: Check = (seen, { about }) => {
  const failure = seen.driver ? lastCallFailure(seen.driver) : failureInRecord(seen);
  if (!failure || "doubt" in failure) return failure;
  return {
    cause: about ? `dead_after_${slug(about)}` : "dead_after_fault",
    severity: "high",
    title: `Does not recover from ${about ?? "one failed request"}`,
    evidence: failure.failed,
    why: "Later calls fail too, until somebody restarts the client, or for as long as a longer backoff lasts.",
    remedy: about
      ? "Drop what the server no longer accepts, and connect or sign in again."
      : "Fail only the request that met the fault. If the connection is lost, open a new one for the next.",
  };
};

function lastCallFailure(driver: Driver): Failure {
  if (driver.exit === null) return STOPPED;
  const calling = driver.steps.filter(isCallStep);
  const last = calling.at(-1);
  const earlier = driver.steps.slice(0, last ? driver.steps.indexOf(last) : 0);
  if (!last || calling.length < 2) {
    return {
      doubt: "The client failed before its first call, so the plan could not show a recovery.",
    };
  }
  const failure = last.calls.at(-1)?.mistakes.includes("no_initialize")
    ? { failed: "The call went to a new connection with no initialize before it, and was refused." }
    : stepFailure(driver, last);
  if (!failure || "doubt" in failure) return failure;
  if ([...last.rows, ...last.calls].some(isFaulted)) {
    return { doubt: "The last call met a fault too. A recovery shows only on a healthy server." };
  }
  if (!calling.some(({ calls }) => calls.some(isFaulted))) {
    return {
      doubt: "No call met a fault, so the calls may fail for what a list or the opening said.",
    };
  }
  if (earlier.some(({ reports }) => reports.some(({ outcome }) => outcome === "hang"))) {
    return {
      doubt: "An earlier call never ended, and may have held up the last. Mend that first.",
    };
  }
  if (earlier.some(({ calls }) => calls.at(-1)?.status === 429) && last.calls.length === 0) {
    return { doubt: "The client may still have been waiting out a rate limit. Shorten it." };
  }
  const since =
    last.start - (calling.findLast(({ calls }) => calls.some(isFaulted))?.end ?? last.start);
  return {
    failed: `The server had been healthy for ${seconds(since)} at call ${calling.length}. ${failure.failed}`,
  };
}

/** A dead session or token shows in the record: later calls carry it, and are turned away. */
function failureInRecord({ rows }: Seen): Failure {
  const after = rows.slice(rows.findLastIndex(isFaulted) + 1);
  const calls = after.filter(isCall);
  if (calls.some(({ outcome }) => outcome === "result")) return undefined;
  const last = calls.at(-1);
  const triedAnew = after.some(({ method, phase }) => method === "initialize" || phase === "auth");
  if (last?.outcome !== "http_error" || last.mistakes.length > 0 || triedAnew) {
    return needsDriver("whether a later call would have worked");
  }
  return { failed: `The client called again without connecting anew, and got ${given(last)}.` };
}
