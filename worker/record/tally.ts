import { isObject } from "../json.ts";
import { type Incoming, isListening, isOpening } from "../protocol/incoming.ts";
import { type Facts, freshFacts } from "./facts.ts";
import { phaseOf } from "./redact.ts";

const GAPS_KEPT = 100;
const FAULTED_KEPT = 256;
/** Timers round, and two clocks are involved, so a retry may seem this much early. */
const RETRY_AFTER_SLACK_MS = 20;

/** An effect that a request was given. */
export interface Fault {
  name: string;
  alwaysOn: boolean;
}

/** A faulted request that has not yet arrived again. */
interface Faulted {
  hash: string;
  /** When it was answered, or while it has not been, when it arrived. */
  at: number;
  /** What its `Retry-After` asked for. */
  notBefore?: number;
  executed: boolean;
}

/** Facts are counted as requests come and go, so reading them never touches the record. */
export interface Tally {
  facts: Facts;
  /** `facts.faults`, less the requests that met only an always-on resource or prompt. */
  scriptedFaults: number;
  faulted: Faulted[];
  /** A fault has struck something other than the opening of a connection. */
  disturbed: boolean;
  listenBurst: { since: number; count: number };
}

export const freshTally = (): Tally => ({
  facts: freshFacts(),
  scriptedFaults: 0,
  faulted: [],
  disturbed: false,
  listenBurst: { since: 0, count: 0 },
});

/** Follows one request through a run's tally. */
export class Trace {
  /** The earlier, faulted arrival of this same request. */
  readonly #earlier: Faulted | undefined;
  readonly #own: Faulted | undefined;

  /** `hash` is keyed, so that what is kept of a request says nothing of its arguments. */
  constructor(
    private readonly tally: Tally,
    incoming: Incoming,
    private faults: Fault[],
    hash: (text: string) => string,
  ) {
    const now = Date.now();
    countArrival(tally, incoming, now);
    this.#count(1);
    const faulted = faults.length > 0;
    tally.disturbed ||= faulted && !isOpening(incoming) && incoming.kind !== "oauth";
    if (incoming.followUp || (!faulted && tally.faulted.length === 0)) return;

    const key = hash(identity(incoming));
    const index = tally.faulted.findIndex((entry) => entry.hash === key);
    if (index !== -1) [this.#earlier] = tally.faulted.splice(index, 1);
    if (this.#earlier) countRetry(tally.facts, this.#earlier, now);
    if (!faulted) return;
    this.#own = { hash: key, at: now, executed: this.#earlier?.executed ?? false };
    tally.faulted.push(this.#own);
    if (tally.faulted.length > FAULTED_KEPT) tally.faulted.shift();
  }

  amend(faults: Fault[]): void {
    this.#count(-1);
    this.faults = faults;
    this.#count(1);
    if (faults.length > 0) return;
    this.tally.faulted = this.tally.faulted.filter((entry) => entry !== this.#own);
    this.tally.disturbed &&= this.tally.facts.faults > 0;
  }

  executed(): void {
    this.tally.facts.executions += 1;
    if (this.#earlier?.executed) this.tally.facts.repeatedExecutions += 1;
    if (this.#own) this.#own.executed = true;
  }

  answered(retryAfter: string | undefined): void {
    if (!this.#own) return;
    const now = Date.now();
    this.#own.at = now;
    if (retryAfter === undefined) return;
    const notBefore = /^\d+$/.test(retryAfter)
      ? now + Number(retryAfter) * 1000
      : Date.parse(retryAfter);
    if (!Number.isNaN(notBefore)) this.#own.notBefore = notBefore;
  }

  #count(step: number) {
    if (this.faults.length > 0) this.tally.facts.faults += step;
    if (this.faults.some(({ alwaysOn }) => !alwaysOn)) this.tally.scriptedFaults += step;
  }
}

export function countCancellation({ facts }: Tally, afterMs: number): void {
  facts.cancelled = true;
  facts.cancelledAfterMs ??= afterMs;
}

function countArrival(tally: Tally, incoming: Incoming, now: number) {
  const { facts } = tally;
  const { kind, method, params, followUp, body } = incoming;
  facts.requests += 1;
  if (kind === "request" && method === "tools/call" && !followUp) facts.calls += 1;
  if (Array.isArray(body))
    facts.calls += body.filter((message) => message.method === "tools/call").length;
  if (isOpening(incoming)) {
    facts.handshakes += 1;
    if (tally.disturbed) facts.handshakesAfterFault += 1;
  }
  if (phaseOf(incoming) === "discovery") {
    facts.listRequests += 1;
    if (typeof params.cursor === "string") facts.pagesFetched += 1;
  }
  if (kind === "oauth" && params.grant_type === "refresh_token") facts.tokenRefreshes += 1;
  if (kind === "resume") facts.resumes += 1;
  else if (isListening(incoming)) facts.listens += 1;
  else return;

  if (now - tally.listenBurst.since >= 1000) tally.listenBurst = { since: now, count: 0 };
  tally.listenBurst.count += 1;
  facts.peakListensPerSecond = Math.max(facts.peakListensPerSecond, tally.listenBurst.count);
}

function countRetry(facts: Facts, { at, notBefore }: Faulted, now: number) {
  facts.retries += 1;
  if (facts.retryGapsMs.length < GAPS_KEPT) facts.retryGapsMs.push(now - at);
  if (notBefore === undefined) return;
  const waited = now >= notBefore - RETRY_AFTER_SLACK_MS;
  facts.honouredRetryAfter = waited && facts.honouredRetryAfter !== false;
}

/** What makes two requests the same: not their id, their `_meta`, or the order of their keys. */
function identity({ kind, method, params: { _meta, ...params } }: Incoming): string {
  return JSON.stringify([kind, method, params], (_, value: unknown) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}
