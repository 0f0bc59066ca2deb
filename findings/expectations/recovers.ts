import { DEFAULT_STEPS, LONGEST_BACKOFF_MS } from "../../core/plan.ts";
import {
  broken,
  type Expectation,
  type FindingText,
  met,
  type Terms,
  unknown,
} from "../expectation.ts";
import { mustSucceed } from "../failure.ts";
import { endOf, given, isAwaited, isCall, isFaulted, isRefresh, type Row } from "../rows.ts";
import { callsOf, hasFailed } from "../transcript.ts";
import { seconds } from "../words.ts";

const findingOf = ({ about, cause }: Terms): FindingText => ({
  cause: cause ?? "dead_after_fault",
  severity: "high",
  title: `Does not recover from ${about ?? "one failed request"}`,
  why: "Later calls fail too, until somebody restarts the client.",
  remedy: about
    ? "Discard the session, token or registration that the server rejected, and connect or sign in again."
    : "Fail only the request that met the fault. If the connection is lost, open a new one for the next.",
});

/** A refresh that is refused for good leaves the client free to sign in again. */
const isInTheWay = (row: Row) =>
  isFaulted(row) && !(isRefresh(row) && (row.status === 400 || row.status === 401));

export const recovers: Expectation = {
  says: "Works again once the server is healthy",
  code: "no_recovery",
  holds: "scripts",
  steps: DEFAULT_STEPS,
  needs: ["moreCalls"],
  check(transcript, terms) {
    const calls = callsOf(transcript);
    const last = calls.at(-1);
    if (transcript.unfinished) return undefined;
    if (!last || calls.length < 2) {
      return transcript.steps.some(hasFailed)
        ? unknown("The client failed before its second call, so it could not show a recovery.")
        : undefined;
    }
    if (last.outcome === "success") return met();
    if (last.rows.filter(isAwaited).some(isInTheWay))
      return unknown("The last call met a fault too. A recovery shows only on a healthy server.");
    const struck = calls.findLast((step) => step.calls.some(isFaulted));
    if (!struck)
      return unknown("No call met a fault, so the calls may fail for what came before them.");

    const healthyMs = last.start - Math.min(struck.end, ...struck.calls.map(endOf).slice(-1));
    const lead = `The server had been healthy for ${seconds(healthyMs)}. `;
    if (last.calls.at(-1)?.mistakes.includes("no_initialize")) {
      const evidence = `${lead}The call went to a new connection with no initialize, and was refused.`;
      return broken(findingOf(terms), evidence, { step: last });
    }
    if (last.calls.length > 0) return mustSucceed(transcript, last, findingOf(terms), lead);
    if (healthyMs < LONGEST_BACKOFF_MS)
      return unknown(`The client sent no call for ${seconds(healthyMs)}, and may be backing off.`);
    const silent = `${lead}The client was still sending no call. `;
    // No stall of the machine lasts through all of that time.
    const verdict = mustSucceed(transcript, last, findingOf(terms), silent);
    return verdict?.is === "broken" ? { ...verdict, timed: false } : verdict;
  },
  /** A dead session or token shows in the record: later calls carry it, and are turned away. */
  byRecord({ rows }, terms) {
    const after = rows.slice(rows.findLastIndex(isFaulted) + 1);
    const calls = after.filter(isCall);
    if (calls.some(({ outcome }) => outcome === "result")) return met();
    const last = calls.at(-1);
    const triedAnew = after.some(
      ({ method, phase }) => method === "initialize" || phase === "auth",
    );
    if (last?.outcome !== "http_error" || last.mistakes.length > 0 || triedAnew) return undefined;
    const evidence = `The client called again without connecting anew, and got ${given(last)}.`;
    return broken(findingOf(terms), evidence);
  },
};
