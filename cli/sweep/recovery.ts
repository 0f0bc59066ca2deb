import { setTimeout as sleep } from "node:timers/promises";
import type { Finding } from "../../findings/index.ts";
import type { CaseFacts } from "./cases.ts";
import type { Examiner } from "./examiner.ts";

/** The pauses before each try. A gateway that has met a fault may be backing off. */
const PAUSES_MS = [0, 2000, 5000];

/**
 * The finding, if the case that has just run wedged a gateway. That would fail all later cases,
 * and they would take the blame.
 */
export async function findWedge(
  examiner: Examiner,
  { id, spec }: CaseFacts,
): Promise<Finding | undefined> {
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    if (await examiner.stillWorks()) return undefined;
  }
  return {
    code: "no_recovery",
    severity: "high",
    basis: "advice",
    cause: "wedged_gateway",
    title: "Stays broken after one fault",
    evidence: `It did not recover after case ${id}: the server was healthy again, and ${PAUSES_MS.length} more tries failed.`,
    why: "One bad moment upstream takes the server away from every user, until somebody restarts the gateway.",
    remedy: "Drop a connection that has failed, and open a new one for the next call.",
    spec,
  };
}
