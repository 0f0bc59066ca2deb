/** A client of which nothing is known but its requests. */

import type { RunRecord } from "../run.ts";
import type { Evidence, Transcript } from "../transcript.ts";
import { serverSide, type Timing, wholeStep } from "./steps.ts";

export const needsDriver = (what: string): string =>
  `The record does not show ${what}. Sweep a driver, which reports it.`;

const UNSEEN = {
  outcomes: needsDriver("whether the client reported a success"),
  results: needsDriver("what the client passed on"),
  errors: needsDriver("what the client said of a failure"),
  tools: needsDriver("which tools the client offers"),
  times: needsDriver("how long the client waited"),
  timeout: needsDriver("which timeout the client has"),
  openingTime: needsDriver("how long connecting took"),
  openingError: needsDriver("what the client said of a failure"),
  moreCalls: needsDriver("how further calls would have ended"),
  close: needsDriver("what the client leaves open"),
} satisfies Partial<Record<Evidence, string>>;

/** `runs` is how many calls the client makes when nothing is wrong, if that is known. */
export function fromRecord(record: RunRecord & Timing, runs?: number): Transcript {
  const server = serverSide(record);
  return {
    ...server,
    steps: [wholeStep(server.rows, { outcome: "unclear", end: Infinity, runs })],
    unseen: UNSEEN,
    exempt: ["model"],
    lacks: {},
    signsInAlone: false,
  };
}
