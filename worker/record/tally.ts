import { type CountedFacts, type Facts, freshFacts, type ToolFacts } from "../../core/facts.ts";
import { asObject, asString } from "../../core/json.ts";
import { type Incoming, isListening, isOpening } from "../protocol/incoming.ts";
import type { CallEvent } from "../script/responder.ts";
import { clip, phaseOf } from "./redact.ts";
import { mayBeSame, type Sender } from "./sender.ts";
import type { Wait } from "./waits.ts";

const GAPS_KEPT = 100;
const TOOLS_KEPT = 200;
const DISTURBED_KEPT = 32;
const NAMES_KEPT = 32;

const COUNTED_EVENTS = {
  question: "questions",
  answer: "answers",
  refusal: "refusedQuestions",
  authorization: "authorizations",
  injection: "injected",
  task: "tasks",
} as const satisfies Record<CallEvent, keyof CountedFacts>;

/** What a run stores of its tally. */
export interface TallyState {
  facts: CountedFacts;
  /** `facts.faults`, less the requests that met only an always-on resource or prompt. */
  scriptedFaults: number;
  tools: Map<string, ToolFacts>;
  /** The clients that a fault has struck in something other than the opening of a connection. */
  disturbed: Sender[];
  waits: Wait[];
  /** When each task was last polled, for as long as there is room for gaps. */
  polledAt?: Map<string, number>;
  /** The name that each user agent gave in initialize. Null where it has given several. */
  names?: Map<string, string | null>;
  /** That of the latest request with a mistake, whose clauses the story links to. */
  revision?: string | null;
}

export const freshTally = (): TallyState => ({
  facts: freshFacts(),
  scriptedFaults: 0,
  tools: new Map(),
  disturbed: [],
  waits: [],
});

/** A run's counters. They are kept as requests come and go, so reading them never touches D1. */
export class Tally {
  constructor(private readonly state: TallyState) {
    // A fact that is newer than the stored run begins at 0.
    state.facts = { ...freshFacts(), ...state.facts };
  }

  get facts(): Readonly<CountedFacts> & Pick<Facts, "tools"> {
    return { ...this.state.facts, tools: Object.fromEntries(this.state.tools) };
  }

  get revision(): string | null {
    return this.state.revision ?? null;
  }

  get scriptedFaults(): number {
    return this.state.scriptedFaults;
  }

  count(
    fact: "pagesOffered" | "hangUps" | `${"cancel" | "lateCancel" | "unmatchedCancel"}Notices`,
  ) {
    this.state.facts[fact] += 1;
  }

  event(event: CallEvent): void {
    this.state.facts[COUNTED_EVENTS[event]] += 1;
  }

  /** A legacy request with no session has no name, unless its user agent has only ever had one. */
  nameBehind({ method, client, era, headers }: Incoming): string | null {
    const userAgent = era === "legacy" && headers.get("user-agent");
    if (!userAgent) return null;
    const key = clip(userAgent);
    const known = this.state.names?.get(key);
    if (method !== "initialize" || client === null) return known ?? null;
    this.state.names ??= new Map();
    if (known !== undefined || this.state.names.size < NAMES_KEPT)
      this.state.names.set(
        key,
        known === undefined || known === clip(client) ? clip(client) : null,
      );
    return client;
  }

  arrival(incoming: Incoming, sender: Sender): void {
    const { facts, disturbed } = this.state;
    const { kind, params } = incoming;
    if (kind !== "process") facts.requests += 1;
    else if (incoming.method === "stdio/start") facts.processStarts += 1;
    for (const name of toolsCalledBy(incoming)) this.#countFor(name, "calls");
    if (isOpening(incoming)) {
      facts.handshakes += 1;
      if (disturbed.some((struck) => mayBeSame(struck, sender))) facts.handshakesAfterFault += 1;
    }
    if (phaseOf(incoming) === "discovery") {
      facts.listRequests += 1;
      if (typeof params.cursor === "string") facts.pagesFetched += 1;
    }
    if (incoming.method === "resources/read" || incoming.method === "prompts/get") facts.reads += 1;
    if (kind === "oauth" && params.grant_type === "refresh_token") facts.tokenRefreshes += 1;
    if (incoming.method === "tasks/get") this.#poll(clip(String(params.taskId)));
    if (incoming.method === "tasks/cancel") facts.taskCancels += 1;
    if (kind === "resume") facts.resumes += 1;
    else if (isListening(incoming)) facts.listens += 1;
  }

  /** The first effect has struck a request. */
  fault(incoming: Incoming, sender: Sender): void {
    const { facts, disturbed } = this.state;
    facts.faults += 1;
    if (isOpening(incoming) || incoming.kind === "oauth" || incoming.kind === "process") return;
    // A handshake has no session, so only the client's names can tell whose it is.
    const { userAgent, name } = sender;
    if (disturbed.some((known) => known.userAgent === userAgent && known.name === name)) return;
    if (disturbed.length < DISTURBED_KEPT) disturbed.push(sender);
    else this.markInexact("handshakesAfterFault");
  }

  /** The first effect of the script's own has struck a request. */
  scriptedFault(): void {
    this.state.scriptedFaults += 1;
  }

  execution(tool: string, repeated: boolean): void {
    this.#countFor(tool, "executions");
    if (repeated) this.#countFor(tool, "repeatedExecutions");
  }

  retry(gapMs: number): void {
    const { facts } = this.state;
    facts.retries += 1;
    if (facts.retryGapsMs.length < GAPS_KEPT) facts.retryGapsMs.push(gapMs);
    else this.markInexact("retryGapsMs");
  }

  waited(honoured: boolean): void {
    const { facts } = this.state;
    facts.honouredRetryAfter = honoured && facts.honouredRetryAfter !== false;
  }

  listensInOneSecond(count: number): void {
    const { facts } = this.state;
    facts.peakListensPerSecond = Math.max(facts.peakListensPerSecond, count);
  }

  gaveUp(afterMs: number): void {
    const { facts } = this.state;
    facts.cancelled = true;
    facts.cancelledAfterMs ??= afterMs;
  }

  /** `step` is -1 for a mistake that is retracted. */
  mistake(code: string, step: 1 | -1, revision: string | null): void {
    const { facts } = this.state;
    this.state.revision = revision ?? this.state.revision;
    const { [code]: count = 0, ...others } = facts.mistakes;
    facts.mistakes = count + step > 0 ? { ...facts.mistakes, [code]: count + step } : others;
  }

  markInexact(...names: (keyof Facts)[]): void {
    const { facts } = this.state;
    facts.inexact = [...new Set([...facts.inexact, ...names])];
  }

  #poll(taskId: string) {
    this.state.polledAt ??= new Map();
    const { facts, polledAt } = this.state;
    const before = polledAt.get(taskId);
    facts.taskPolls += 1;
    const kept = before === undefined ? polledAt.size : facts.taskPollGapsMs.length;
    if (kept >= GAPS_KEPT) return this.markInexact("taskPollGapsMs");
    if (before !== undefined) facts.taskPollGapsMs.push(Date.now() - before);
    polledAt.set(taskId, Date.now());
  }

  #countFor(tool: string | null, fact: keyof ToolFacts) {
    const { facts, tools } = this.state;
    facts[fact] += 1;
    if (tool === null) return;
    const name = clip(tool);
    if (!tools.has(name) && tools.size >= TOOLS_KEPT) return this.markInexact("tools");
    const counts = tools.get(name) ?? { calls: 0, executions: 0, repeatedExecutions: 0 };
    tools.set(name, { ...counts, [fact]: counts[fact] + 1 });
  }
}

/** The name in each new call of a request, or null where a call has none. */
function toolsCalledBy({ kind, method, name, followUp, body }: Incoming): (string | null)[] {
  if (!Array.isArray(body)) {
    return kind === "request" && method === "tools/call" && !followUp ? [name] : [];
  }
  const calls = body.map(asObject).filter((message) => message.method === "tools/call");
  return calls.map(({ params }) => asString(asObject(params).name));
}
