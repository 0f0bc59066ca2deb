/** One attempt may mislead: the machine may have been busy, or the process used. */

import { type Finding, type Judgement, statusOf } from "../../findings/finding.ts";
import type { Assessment } from "../../findings/judge.ts";

const MAX_TRIES = 3;

export interface Look extends Assessment {
  /** Its process had served another case, which may have left something there. */
  reused: boolean;
}

export type Confirmed<T> = T & { notes?: string[] };

/** Makes the further attempts that a verdict needs. A cause that rests on time is confirmed once. */
export class Confirmations {
  readonly #seenTwice = new Set<string>();
  readonly #underWay = new Map<string, Promise<unknown>>();

  async settle<T extends Look>(look: (fresh: boolean) => Promise<T>): Promise<Confirmed<T>> {
    const first = await undisturbed(look, false);
    if (!first.reused)
      await Promise.allSettled(first.timedCauses.map((cause) => this.#underWay.get(cause)));
    const open = first.timedCauses.filter((cause) => !this.#seenTwice.has(cause));
    // What is left in a process can spoil one case and not another, so each such case is run again.
    const isPass = ["clean", "inapplicable"].includes(statusOf(first.judgement));
    if (first.reused ? isPass : open.length === 0) return first;

    const settled = undisturbed(look, true).then((second) => this.#compare(first, second));
    for (const cause of open) this.#underWay.set(cause, settled);
    return settled;
  }

  #compare<T extends Look>(first: T, second: T): Confirmed<T> {
    const [kept, other] = first.reused ? [second, first] : [first, second];
    const onlyIn = (one: T, rest: T) =>
      one.judgement.findings.filter(({ cause }) => !causesOf(rest).includes(cause));
    for (const cause of causesOf(kept))
      if (causesOf(other).includes(cause)) this.#seenTwice.add(cause);

    const isDoubtful = (look: T) => (finding: Finding) => look.timedCauses.includes(finding.cause);
    const doubtful = [
      ...onlyIn(kept, other).filter(isDoubtful(kept)),
      ...onlyIn(other, kept).filter(isDoubtful(other)),
    ];
    const notes = onlyIn(other, kept)
      .filter((finding) => !doubtful.includes(finding))
      .map(({ title }) =>
        other.reused
          ? `“${title}” showed in a process that had served other cases, and not in a new one. The client or its driver keeps something from one case to the next.`
          : `A second attempt also showed “${title}”.`,
      );
    return {
      ...kept,
      judgement: without(doubtful, kept.judgement),
      disturbed: kept.disturbed || doubtful.length > 0,
      ...(notes.length > 0 && { notes }),
    };
  }
}

async function undisturbed<T extends Look>(look: (fresh: boolean) => Promise<T>, fresh: boolean) {
  let seen = await look(fresh);
  for (let tries = 1; seen.disturbed && tries < MAX_TRIES; tries++) seen = await look(true);
  return seen;
}

const causesOf = ({ judgement }: Look) => judgement.findings.map(({ cause }) => cause);

const without = (doubtful: Finding[], judgement: Judgement): Judgement => ({
  ...judgement,
  findings: judgement.findings.filter((finding) => !doubtful.includes(finding)),
  unjudged: [
    ...judgement.unjudged,
    ...doubtful.map(({ code, title }) => ({
      code,
      reason: `Two attempts disagree. One showed “${title}”, which depends on timing, and the other did not. Run the case again, alone.`,
    })),
  ],
});
