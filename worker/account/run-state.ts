import { freshTally, type TallyState } from "../record/tally.ts";
import type { RuleCounter } from "../script/match.ts";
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

export const freshState = (createdAt: number): RunState => ({
  format: 2,
  lastRequestAt: createdAt,
  endedAt: null,
  rules: {},
  server: { invocations: {}, sessions: { opened: 0, forgotten: 0 }, toolChanges: [] },
  tally: freshTally(),
});
