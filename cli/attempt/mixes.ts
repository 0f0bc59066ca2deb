/** Runs a mix without what the client is known to fail on, and narrows any other failure. */

import type { Transport } from "../../core/codes.ts";
import type { Judgement } from "../../findings/finding.ts";
import { notApplicable, notJudged } from "../../findings/judge.ts";
import type { Case } from "../../worker/types.ts";
import { type Control, type Examined, getsThrough } from "./controls.ts";
import type { CaseFacts } from "./result.ts";
import { Slots } from "./slots.ts";

type Value = NonNullable<Case["mix"]>[number];

/** How many further attempts one sweep may spend on narrowing. One failure takes about ten. */
const MAX_PROBES = 150;

/** How a mix's client is tried. */
export interface Trials {
  transport: Transport;
  /** Undefined if the user has skipped it. */
  control(id: string): Promise<Control | undefined>;
  /** Tries the client on the case with this id. The findings of `known` are not reported again. */
  examine(id: string, known: Control[]): Promise<Examined & Pick<Control, "subject">>;
  /** Gives the mix a judgement with no attempt. */
  ruleOut(judgement: Judgement): Promise<Examined>;
}

/** Whether it names one mix, and is no pattern. */
export const isMixId = (id: string): boolean => /^mixed:[\w+]+$/.test(id);

const idOf = (values: Value[]) => {
  const named = values.filter(({ name }) => !values.some((it) => it.requires.includes(name)));
  return `mixed:${named.map(({ name }) => name).join("+") || "plain"}`;
};

/** A finding of any kind is to say which values the client met. */
export function withValuesNamed(judgement: Judgement, { id, summary }: CaseFacts): Judgement {
  if (!isMixId(id)) return judgement;
  const findings = judgement.findings.map((it) =>
    it.evidence.includes(summary) ? it : { ...it, evidence: `${summary} ${it.evidence}` },
  );
  return { ...judgement, findings };
}

const has = (values: Value[], name: string) => values.some((it) => it.name === name);

/** A value goes with the one that it requires. */
const without = (values: Value[], dropped: Value[]) =>
  values.filter(({ name, requires }) => ![name, ...requires].some((it) => has(dropped, it)));

const fails = ({ result }: Examined) => result.findings.length > 0;

export class Mixes {
  /** Each of the smallest sets of values that has failed, as a case of its own. */
  readonly culprits: (Control & { values: Value[] })[] = [];
  readonly #probes = new Map<string, ReturnType<Trials["examine"]>>();
  /** Many mixes fail for one reason, so they narrow in turn, and the later ones need not. */
  readonly #turn = new Slots(1);

  async examine(mix: Value[], trials: Trials): Promise<Examined> {
    let values = without(
      mix,
      mix.filter((it) => it.httpOnly && trials.transport === "stdio"),
    );
    const known: Control[] = [];
    for (const value of mix) {
      if (!value.control || !values.includes(value)) continue;
      const control = await trials.control(value.control);
      if (getsThrough(control)) known.push(control);
      else values = without(values, [value]);
    }
    const fault = mix.find((it) => it.isFault && !values.includes(it));
    if (fault) {
      const reason = "The case is for a client that gets through the same fault on a plain server.";
      return trials.ruleOut(notApplicable(reason));
    }
    const examined = await this.#explore(values, trials, known);
    const leftOut = mix.filter((it) => !examined.values.includes(it)).map(({ name }) => name);
    const controls = [...examined.controls, ...this.#culpritsIn(values)];
    const result = { ...examined.result, ...(leftOut.length > 0 && { leftOut }) };
    return { ...examined, controls, result };
  }

  #culpritsIn(values: Value[]) {
    return this.culprits.filter((it) => it.values.every(({ name }) => has(values, name)));
  }

  /**
   * A failing set is broken up in each way that it can be, so that it hides no other, and what is
   * found does not depend on which mix came first. The mix's own result is that of the first way.
   */
  async #explore(
    values: Value[],
    trials: Trials,
    known: Control[],
    isOwn = true,
  ): Promise<Examined & { values: Value[] }> {
    const [culprit] = this.#culpritsIn(values);
    if (culprit) {
      const [first, ...others] = culprit.values.filter((it) => !it.isFault).reverse();
      if (!first) {
        const reason = `The client fails ${culprit.subject.about.id}, so it would fail here for that reason alone. Fix that first.`;
        return { ...(await trials.ruleOut(notJudged(reason))), values };
      }
      const own = await this.#explore(without(values, [first]), trials, known, isOwn);
      for (const other of others) {
        const isImplied = culprit.values.some(({ requires }) => requires.includes(other.name));
        if (!isImplied && this.#mayProbe)
          await this.#explore(without(values, [other]), trials, known, false);
      }
      return own;
    }

    const seen = await (isOwn
      ? trials.examine(idOf(values), known)
      : this.#probe(values, trials, known));
    if (!fails(seen)) return { ...seen, values };
    const free = await this.#turn.take();
    const isExplained = () => this.#culpritsIn(values).length > 0;
    try {
      if (!isExplained() && !this.#mayProbe) return { ...seen, values };
      if (!isExplained()) await this.#narrow(values, trials, known);
    } finally {
      free();
    }
    if (isExplained()) return this.#explore(values, trials, known, isOwn);
    const titles = seen.result.findings.map(({ title }) => `“${title}”`).join(", ");
    const reason = `Two attempts disagree. One showed ${titles}, and the other did not. Run the case again, with --repeat.`;
    const result = { ...seen.result, status: "unjudged" as const, findings: [], reason };
    return { ...seen, result, values };
  }

  /** Leaves out half of the values, then a quarter and so on, for as long as the client still fails. */
  async #narrow(failing: Value[], trials: Trials, known: Control[]): Promise<void> {
    let values = failing;
    for (let size = values.length; size > 0; ) {
      size = Math.ceil(size / 2);
      const before = values;
      for (let end = before.length; end > 0 && this.#mayProbe; end -= size) {
        const rest = without(values, before.slice(Math.max(0, end - size), end));
        if (rest.length < values.length && fails(await this.#probe(rest, trials, known)))
          values = rest;
      }
      if (size === 1) break;
    }
    // A client that fails by chance would lead the search to any values at all.
    const again = await trials.examine(idOf(values), known);
    if (fails(again)) this.culprits.push({ ...again, values, failed: true, wasTried: true });
  }

  get #mayProbe(): boolean {
    return this.#probes.size < MAX_PROBES;
  }

  #probe(values: Value[], trials: Trials, known: Control[]) {
    const id = idOf(values);
    const probe = this.#probes.get(id) ?? trials.examine(id, known);
    this.#probes.set(id, probe);
    return probe;
  }
}
