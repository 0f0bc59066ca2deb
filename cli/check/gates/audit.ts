/** What a gate has held a server to, and what it found. Each probe is one attempt. */

import type { Severity } from "../../../core/codes.ts";
import { type Finding, isAsSevere } from "../../../findings/finding.ts";
import { type CheckAttempt, type Show, type Tried, timeoutOf } from "../bar.ts";
import { CRASH, HANG } from "../requirements/breakdowns.ts";
import { findingOf, holdsIn, type Requirement } from "../requirements/requirement.ts";
import { Conversation } from "../wire/conversation.ts";
import { NoAnswer, type PeerOptions } from "../wire/peer.ts";
import type { Gate } from "./config.ts";

/** Each costs a whole timeout. */
const MAX_HANGS = 3;
/** For all the rate limits that one gate meets. */
const MAX_WAITING_MS = 120_000;

/** What the command line gives every gate. */
export interface Setting {
  failOn: Severity | undefined;
  show: Show;
}

/** Only a broken MUST, a crash or a hang fails a gate, unless the user asks for more. */
const fails = ({ basis, code, severity }: Finding, failOn: Severity | undefined) =>
  basis === "must" ||
  code === "crash" ||
  code === "hang" ||
  (failOn !== undefined && isAsSevere(severity, failOn));

/** The gate cannot go on, for the reason in the message. What it has found still stands. */
export class CannotGoOn extends Error {}

export const notLetIn = (seen: string) =>
  new CannotGoOn(
    `The server did not let us in: ${seen} Put a token that it accepts in MISFIRE_SERVER_TOKEN, or in the variable that auth_env names.`,
  );

export class Audit {
  readonly attempts: CheckAttempt[] = [];
  readonly notes = new Set<string>();
  readonly show: Show;
  readonly #options: PeerOptions;
  readonly #failOn: Severity | undefined;
  /** A probe that got no answer is not made again in the same era, since each hang costs a timeout. */
  readonly #unanswered = new Set<string>();
  /** By cause. A defect that shows in many probes is one reason, in the words of the first. */
  readonly #reasons = new Map<string, string>();
  #hangs = 0;

  static async run(
    check: Gate,
    setting: Setting,
    work: (audit: Audit) => Promise<void>,
  ): Promise<Tried> {
    const audit = new Audit(check, setting);
    const incomplete = await work(audit).catch((error) => {
      if (error instanceof CannotGoOn) return error.message;
      throw error;
    });
    return { attempts: audit.attempts, notes: [...audit.notes], ...(incomplete && { incomplete }) };
  }

  private constructor(check: Gate, { failOn, show }: Setting) {
    this.#options = {
      target: check.server,
      timeoutMs: timeoutOf(check),
      waits: { leftMs: MAX_WAITING_MS },
    };
    this.#failOn = failOn;
    this.show = show;
  }

  converse(revision: string): Conversation {
    return new Conversation(this.#options, revision);
  }

  /** Records one probe. `observed` is for a probe that has no finding. */
  record(probe: string, findings: Finding[], { observed = "met", durationMs = 0 } = {}): void {
    const failing = findings.filter((it) => fails(it, this.#failOn));
    for (const { cause, evidence } of failing)
      if (!this.#reasons.has(cause)) this.#reasons.set(cause, evidence);
    this.attempts.push({
      probe,
      observed: findings[0]?.code ?? observed,
      unmet: failing.flatMap(({ cause }) => this.#reasons.get(cause) ?? []),
      durationMs,
      stalled: failing.some(({ code }) => code === "hang"),
      ...(findings.length > 0 && { findings }),
    });
  }

  /** Holds the conversation to each requirement that applies to it. */
  async hold(conversation: Conversation, requirements: Requirement[]): Promise<void> {
    for (const requirement of requirements.filter((it) => holdsIn(it, conversation))) {
      const { id } = requirement;
      await this.attempt(conversation, id, async () => {
        const sentBefore = conversation.peer.exchanges.length;
        const evidence = await requirement.check(conversation);
        if (evidence.length === 0) return;
        const breaches = evidence.filter((it) => typeof it === "string");
        const own = conversation.peer.exchanges.slice(sentBefore);
        const durationMs = Math.max(0, ...own.map((it) => it.durationMs));
        const findings =
          breaches.length > 0 ? [findingOf(requirement, breaches, conversation.revision)] : [];
        this.record(`${conversation.revision} ${id}`, findings, { durationMs });
      });
    }
  }

  /** Does some work. If the server dies or hangs in it, that is recorded, and it is started again. */
  async attempt(
    conversation: Conversation,
    subject: string,
    work: () => Promise<unknown>,
  ): Promise<void> {
    const key = `${conversation.era} ${subject}`;
    if (this.#unanswered.has(key)) return;
    this.show(`${conversation.revision} ${subject}`);
    try {
      await work();
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      this.#unanswered.add(key);
      // A server may answer, and die a moment later.
      const before = error.kind === "crash" && conversation.peer.exchanges.at(-2);
      const evidence = `${before ? `After ${before.subject}, ` : ""}${error.message}`;
      this.recordSilence(conversation, subject, error, evidence);
      if (conversation.isOpen) await this.reopen(conversation);
    }
  }

  recordSilence(
    { revision }: Conversation,
    subject: string,
    silence: NoAnswer,
    evidence = silence.message,
  ): void {
    const { kind, exchange } = silence;
    if (kind === "limited")
      throw new CannotGoOn(
        `The server's rate limit stopped the gate: ${evidence} Raise the limit for this check.`,
      );
    if (kind === "unauthorized") throw notLetIn(evidence);
    if (kind === "oversized") throw new CannotGoOn(evidence);
    if (kind === "busy") {
      this.notes.add(
        `${exchange.subject} was still reporting progress at the timeout, so it was not judged.`,
      );
      return;
    }
    const defect = kind === "crash" ? CRASH : HANG;
    const finding = findingOf({ ...defect, id: `${defect.id}:${subject}` }, [evidence], revision);
    this.record(`${revision} ${subject}`, [finding], exchange);
    if (kind === "hang" && ++this.#hangs === MAX_HANGS)
      throw new CannotGoOn(`The gate stopped after ${MAX_HANGS} hangs.`);
  }

  async reopen(conversation: Conversation): Promise<void> {
    const { isOpen, opening } = await conversation.open();
    if (!isOpen)
      throw new CannotGoOn(
        `The gate stopped, since the server did not come back: ${opening?.describe()}`,
      );
  }
}
