import { freshFacts, RETRY_FACTS } from "../record/facts.ts";
import { ANYONE } from "../record/sender.ts";
import { freshTally, type TallyState } from "../record/tally.ts";
import { compileScript, firingsAfter, type RuleCounter } from "../script/match.ts";
import type { Script } from "../script/schema.ts";
import { ALWAYS_ON_RULES } from "../server/fixtures.ts";
import type { RunMemory } from "./run-server.ts";

/** What changes in a run. It is stored as one record, so its counters always agree. */
export interface RunState {
  format: 2;
  lastRequestAt: number;
  endedAt: number | null;
  /** By the rule's place, where the always-on rules come first. */
  rules: Record<number, RuleCounter>;
  server: RunMemory;
  tally: TallyState;
}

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

export const freshState = (createdAt: number): RunState => ({
  format: 2,
  lastRequestAt: createdAt,
  endedAt: null,
  rules: {},
  server: { invocations: {}, sessions: { opened: 0, forgotten: 0 }, toolChanges: [] },
  tally: freshTally(),
});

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
