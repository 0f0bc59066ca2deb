/** What a check is given, and what it gives back. */

import type { Plan } from "../driver/plan.ts";
import type { Revision, Run } from "../worker/types.ts";
import type { Row } from "./rows.ts";
import type { Expectation } from "./rules.ts";
import type { TakenStep } from "./steps.ts";
import type { AgentEvidence, CommandEvidence, Finding, Transport } from "./types.ts";

export interface Driver {
  plan: Plan;
  steps: TakenStep[];
  /** All of the run's, those that belong to no step too. */
  rows: Row[];
  /** The run's tasks begin with questions, which the row of a poll does not show. */
  tasksAsk: boolean;
  members: string[];
  exit: number | null;
}

/** The evidence of one attempt. It has a driver, a command or neither. */
export interface Seen {
  run: Run;
  /** The client's requests. Of what a stdio process reports, only a start that failed is here. */
  rows: Row[];
  /** On stdio and HTTP+SSE, a row for each process or stream, which lasts as long as that. */
  connections: Row[];
  transport: Transport;
  leftRunning?: boolean;
  revision: Revision;
  driver?: Driver;
  command?: CommandEvidence;
  /** How many calls a command makes when nothing is wrong. Null if that was not tried. */
  usualCalls?: number | null;
  /** An agent has a `driver` too, which is made of what its model was told. */
  agent?: AgentEvidence;
}

/** A finding, less what the expectation supplies unless the check knows better. */
export type Defect = Pick<Finding, "cause" | "severity" | "title" | "evidence" | "why" | "remedy"> &
  Partial<Pick<Finding, "code" | "basis" | "spec">>;

/** The evidence leaves it open. */
export interface Doubt {
  doubt: string;
  /** Something was seen to be amiss, so it counts even in a case that is about something else. */
  amiss?: true;
}

/** Undefined if the client met the expectation. */
export type Verdict = Defect | Doubt | undefined;

export interface Terms extends Pick<Expectation, "about" | "value"> {
  /** The case lists the expectation, so its plan was made to test it. */
  listed: boolean;
}

export type Check = (seen: Seen, terms: Terms) => Verdict | Verdict[];

export const needsDriver = (what: string): Doubt => ({
  doubt: `The record does not show ${what}. Sweep a driver, which reports it.`,
});

export const NEEDS_MARKERS: Doubt = {
  doubt:
    "The answer had no markers. Arm the run with markers: true, and give its tool a text block that is not a copy of structured content.",
};

export const TOO_SLOW: Doubt = {
  doubt:
    "The machine or the server was slow enough to explain what the client did. Run the case again, alone.",
};

/** The part of a cause's id that comes from an expectation's `about`. */
export const slug = (about: string): string => about.toLowerCase().replace(/\W+/g, "_");
