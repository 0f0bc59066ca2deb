/** Brings what a Durable Object stored in format 1 up to date. D1's changes are in migrations/. */

import { freshFacts, RETRY_FACTS } from "../core/facts.ts";
import type { Row } from "../core/observation.ts";
import type { RunState } from "./account/run-state.ts";
import { ANYONE } from "./record/sender.ts";
import { freshTally, type TallyState } from "./record/tally.ts";
import { compileScript, firingsAfter, type RuleCounter } from "./script/match.ts";
import type { Script } from "./script/schema.ts";
import { ALWAYS_ON_RULES } from "./server/fixtures.ts";
import type { Store } from "./store.ts";

export interface RunStateOfFormat1 extends Pick<RunState, "lastRequestAt" | "endedAt" | "server"> {
  format?: undefined;
  rules: Record<number, Omit<RuleCounter, "fired">>;
  tally: {
    facts: Partial<TallyState["facts"]>;
    scriptedFaults: number;
    /** Requests that a retry was looked out for, with nothing to say whether they had failed. */
    faulted: unknown[];
    disturbed: boolean;
  };
}

/** Keeps every count of format 1. Those that it did not keep begin at 0, and are marked inexact. */
export function upgradeState(old: RunStateOfFormat1, script: Script): RunState {
  const { facts, scriptedFaults, faulted, disturbed } = old.tally;
  const rules = compileScript(script, ALWAYS_ON_RULES).rules.flatMap(({ when }, place) => {
    const counter = old.rules[place];
    return counter ? [[place, { ...counter, fired: firingsAfter(when, counter) }]] : [];
  });
  const inexact = new Set([
    ...(facts.requests ? ["mistakes"] : []),
    ...(facts.calls ? ["tools"] : []),
    ...(facts.answers ? ["refusedQuestions"] : []),
    ...(facts.cancelled ? ["hangUps", "cancelNotices"] : []),
    ...(faulted.length > 0 ? RETRY_FACTS : []),
  ]);
  return {
    ...old,
    format: 2,
    rules: Object.fromEntries(rules),
    tally: {
      ...freshTally(),
      facts: { ...freshFacts(), ...facts, inexact: [...inexact] },
      scriptedFaults,
      disturbed: disturbed ? [ANYONE] : [],
    },
  };
}

/** What a row of format 1 has in the fields that it lacked. */
const SINCE_FORMAT_1 = {
  executed: null,
  retryOf: null,
  retryGapMs: null,
  mistakes: [],
  markers: [],
};

export const upgradeRow = (row: Row): Row => ({ ...SINCE_FORMAT_1, ...row });

/** Format 1 kept the settled rows of an outbox as lists under keys of their own. */
export function moveSettledRows(outbox: Store, add: (row: Row) => void): void {
  const lists = outbox.within<string>("parcel");
  for (const [key, json] of lists.scan()) {
    for (const row of JSON.parse(json)) add(upgradeRow(row));
    lists.delete(key);
  }
}
