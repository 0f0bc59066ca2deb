/**
 * A gateway is seen through the careful client, which has no defect of its own. The record shows
 * what the gateway sent on, and the client shows what came back.
 */

import type { RunRecord } from "../run.ts";
import type { Crash, Step, Transcript } from "../transcript.ts";
import { type DriverEvidence, fromDriver } from "./driver.ts";
import { describeExit, type Exit } from "./exit.ts";
import type { Timing } from "./steps.ts";

export interface GatewayEvidence extends Omit<DriverEvidence, "kind"> {
  kind: "gateway";
  /** If the gateway's process ended before its client had closed. */
  exited?: Exit | undefined;
  /** The end of what it printed. */
  log?: string | undefined;
}

export const LACKS_OF_GATEWAYS: Transcript["lacks"] = {
  signIn: "A gateway cannot sign in with nobody at a browser.",
};

/** The client takes these steps by itself. */
const isOwn = (step: Step) => step.do === "pause" || step.do === "close";

export function fromGateway(record: RunRecord & Timing, gateway: GatewayEvidence): Transcript {
  const { exited, passed, log = "" } = gateway;
  const seen = fromDriver(record, { ...gateway, kind: "driver" });
  const hadListed = seen.steps.some(({ tools }) => tools);
  // A gateway that cannot reach its server may refuse to start, and then its log is its error.
  const withLog = (step: Step): Step =>
    exited && step.error ? { ...step, error: `${step.error}\n${log}` } : step;
  const crash: Crash | undefined =
    exited && hadListed
      ? { how: "exit", evidence: describeExit(exited, "The gateway") }
      : undefined;
  // What failed after its last success failed because it had exited.
  const lastGood = seen.steps.findLastIndex((it) => !isOwn(it) && it.outcome === "success");
  const withCrash = (step: Step, place: number): Step =>
    crash && place > lastGood && step.outcome === "error" ? { ...step, outcome: "crash" } : step;
  const { clockOffsetMs = 0 } = record;
  const arrivals = Object.entries(passed?.firstAt ?? {}).map(([it, at]) => [
    it,
    at + clockOffsetMs,
  ]);
  return {
    ...seen,
    subject: "gateway",
    passed: passed && { ...passed, firstAt: Object.fromEntries(arrivals) },
    steps: seen.steps.map(hadListed ? withCrash : withLog),
    crash: seen.crash ?? crash,
    // Its client decides when to give up and what to do with an answer, and it outlives that client.
    exempt: [...seen.exempt, "timeout", "choices", "close"],
    lacks: { ...seen.lacks, ...LACKS_OF_GATEWAYS },
    signsInAlone: false,
  };
}
