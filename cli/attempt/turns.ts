/** Walks a plan. A driver's runner and the stand-in model both take their steps from here. */

import { LONGEST_BACKOFF_MS, type Plan, type PlanStep, pause } from "../../core/plan.ts";
import type { Api } from "../api.ts";

export interface Backoff {
  /** How many requests of this step's kind the server has seen. */
  countSent(step: PlanStep): Promise<number>;
  /** Called when the attempt begins to wait for a client that sends nothing. */
  onBackoff?: (() => void) | undefined;
  /** Whether the gateway behind the client has exited, so that waiting is of no use. */
  hasExited?: () => boolean;
}

export const countSentIn =
  (api: Api, runId: string): Backoff["countSent"] =>
  async (step) => {
    const { facts } = await api.run(runId);
    if (step.do === "readResource" || step.do === "getPrompt") return facts.reads;
    return step.do === "call" ? facts.calls : facts.listRequests;
  };

export interface Turn {
  step: PlanStep;
  number: number;
  /** For whoever takes the turn to set, if they can tell. */
  succeeded?: boolean;
}

/** `retryMs` is the pause between two tries of a client that may be backing off. */
export async function* turnsOf(
  plan: Plan,
  backoff: Backoff,
  retryMs: number,
): AsyncGenerator<Turn> {
  let number = 0;
  let last: Turn | undefined;
  let closing = false;

  async function* untilSent(step: PlanStep): AsyncGenerator<Turn, Turn> {
    const sent = await backoff.countSent(step);
    const deadline = Date.now() + LONGEST_BACKOFF_MS;
    for (;;) {
      const isLast = Date.now() >= deadline || backoff.hasExited?.();
      const turn: Turn = { step, number: number++ };
      yield turn;
      if (isLast || turn.succeeded || (await backoff.countSent(step)) > sent) return turn;
      backoff.onBackoff?.();
      const left = Math.max(0, deadline - Date.now() + 1);
      yield { step: pause(Math.min(retryMs, left)), number: number++ };
    }
  }

  for (const step of plan.steps) {
    if (closing && step.do !== "close") continue;
    if (step.do === "pause") {
      if (!(step.ifFailed && last?.succeeded)) yield { step, number: number++ };
      continue;
    }
    if (step.untilSent) last = yield* untilSent(step);
    else {
      last = { step, number: number++ };
      yield last;
    }
    const isNeeded = step.do === "connect" || ("orClose" in step && step.orClose === true);
    closing = isNeeded && last.succeeded === false;
  }
}
