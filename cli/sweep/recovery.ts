import { setTimeout as sleep } from "node:timers/promises";
import { LONGEST_BACKOFF_MS } from "../../core/plan.ts";
import type { Finding } from "../../findings/finding.ts";
import type { Runner } from "../attempt/runner.ts";

const FIRST_PAUSE_MS = 1000;

/**
 * The finding, if the case that has just run has left a gateway broken. That would fail all later
 * cases, and they would take the blame. A gateway that has met a fault may only be backing off.
 */
export async function staysBroken(runner: Runner, id: string): Promise<Finding | undefined> {
  const deadline = Date.now() + LONGEST_BACKOFF_MS;
  for (let pause = FIRST_PAUSE_MS; ; pause *= 2) {
    const left = deadline - Date.now();
    if (await runner.stillWorks()) return undefined;
    if (left <= 0) break;
    await sleep(Math.min(pause, left));
  }
  return {
    code: "no_recovery",
    severity: "high",
    basis: "advice",
    cause: "wedged_gateway",
    title: "Stays broken after one fault",
    evidence: `It did not recover after case ${id}: the server was healthy again, and every try failed for ${LONGEST_BACKOFF_MS / 1000} s.`,
    why: "One brief failure of the server cuts off every user, until somebody restarts the gateway.",
    remedy: "Drop a connection that has failed, and open a new one for the next call.",
    spec: "",
  };
}
