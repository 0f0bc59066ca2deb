import { clauses } from "../../core/clauses.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { endOf, isAwaited } from "../rows.ts";
import { callsOf } from "../transcript.ts";
import { seconds } from "../words.ts";

const ABANDONS_REQUEST: FindingText = {
  cause: "abandons_request",
  severity: "low",
  title: "Abandons a request without cancelling it",
  why: "The server goes on with work that nobody waits for, and a tool may run after its failure was reported.",
  remedy:
    "At the timeout, send notifications/cancelled. Over HTTP on 2026-07-28, close the response's stream instead.",
};

/** A cancellation may take this long to arrive. */
const GRACE_MS = 500;

export const cancels: Expectation = {
  says: "Cancels a request that it gives up",
  code: "leak",
  basis: "should",
  clause: clauses.timeouts,
  needs: ["times"],
  check: (transcript) =>
    callsOf(transcript).map((step) => {
      const row = step.calls.at(-1);
      if (!row || row.cancelled || step.outcome !== "error") return met();
      const ms = endOf(row) - step.end;
      if (ms < GRACE_MS) return met();
      const more = Number.isFinite(ms) ? `for ${seconds(ms)} more` : "to the end";
      const evidence = `The call was given up, and the client sent no cancellation, so the request stayed open ${more}.`;
      return broken(ABANDONS_REQUEST, evidence, { step, timed: true });
    }),
  byRecord: ({ rows }) => (rows.some((row) => isAwaited(row) && row.cancelled) ? met() : undefined),
};
