/** What the runner asks of any way to start a client. */

import type { Transport } from "../../core/codes.ts";
import type { Plan } from "../../core/plan.ts";
import type { ClientEvidence, Recording } from "../../findings/from/index.ts";
import type { Stall, Step, Transcript } from "../../findings/transcript.ts";
import type { AttemptSummary, ClientResult } from "./result.ts";
import type { Backoff } from "./turns.ts";

/** The user's command, and the limits on it. */
export interface Program {
  command: string[];
  transport: Transport;
  /** When it is killed. */
  timeoutMs: number;
  /** A client that follows a plan gets the time that the plan can take, on top. */
  roomForPlan: boolean;
  /** The client's timeout for a request, if the user gave it. */
  requestTimeoutMs?: number | undefined;
  /** What an agent with a real model is to be asked. */
  prompt?: string | undefined;
}

/** One attempt, as a launcher is given it. */
export interface Job extends Backoff {
  url: string;
  /** The server that the client is to start, on stdio. */
  serverCommand?: string | undefined;
  /** A second server, which never fails. */
  healthyUrl?: string | undefined;
  /** The case is about that second server. */
  isolation?: boolean;
  /** The client is the careful one, and `url` is a gateway's, which may rename tools. */
  throughGateway?: boolean;
  /** The server wants a sign-in. */
  oauth?: boolean;
  plan: Plan;
  /** Takes the run's secrets out of a text. */
  hide(text: string): string;
  /** Asked once the client has exited by itself, before what it has left running is killed. */
  leftRunning?: (() => Promise<boolean>) | undefined;
  /** Called as each turn of a driver's plan ends. */
  onTurn?: () => void;
  /** It needs a process that has served no other case. */
  fresh?: boolean | undefined;
}

export interface Seen<Evidence = ClientEvidence> {
  /** It holds whole results, so it is to be judged and let go. */
  evidence: Evidence;
  /** What a report keeps. How an agent's steps ended shows only beside the record. */
  result(steps: Step[]): ClientResult;
  stalls?: Stall[];
  /** Its process had served another case. */
  reused?: boolean;
}

/** What an attempt on a healthy server tells of a client. */
export interface Diagnosis {
  /** Why nothing could be learnt from it. */
  failure?: string | undefined;
  /** What is odd about it, and what that costs. */
  notes?: string[];
  /** It may have failed for the markers in the results alone. */
  mayRejectMarkers?: boolean;
}

export interface Launcher {
  readonly transport: Transport;
  /** These three are as far as is known. A driver tells them when it first runs. */
  readonly lacks: Transcript["lacks"];
  readonly requestTimeoutMs: number | undefined;
  /** Its processes pace their own starts, so many cases can run at once. */
  readonly isPooled: boolean;
  run(job: Job): Promise<Seen>;
  diagnose(summary: AttemptSummary, healthy: Recording): Diagnosis;
  close(): void;
}
