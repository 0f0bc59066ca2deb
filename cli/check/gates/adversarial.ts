import { some } from "../../terminal.ts";
import type { Tried } from "../bar.ts";
import { ACCEPTS_INVALID } from "../requirements/breakdowns.ts";
import { THROUGHOUT } from "../requirements/index.ts";
import { LISTS } from "../requirements/lifecycle.ts";
import { UNKNOWN_TOOL } from "../requirements/missing.ts";
import { type Evidence, findingOf, holdsIn } from "../requirements/requirement.ts";
import { readSchema, type Validate } from "../requirements/schemas.ts";
import type { Conversation } from "../wire/conversation.ts";
import { type Exchange, quote } from "../wire/exchange.ts";
import { NoAnswer } from "../wire/peer.ts";
import { Audit, CannotGoOn, type Setting } from "./audit.ts";
import { type BadArguments, badArgumentsFor } from "./bad-arguments.ts";
import { type Callable, callable, isListingOnly, nameSome, within } from "./callable.ts";
import type { GateOf } from "./config.ts";
import { inEachRevision } from "./revisions.ts";

type Check = GateOf<"adversarial">;

/** A tool under test. */
interface Target extends Callable {
  validate: Validate;
  /** Its different answers so far. */
  answers: Set<string>;
  /** After a crash or a hang, the tool is left alone. */
  isDown: boolean;
}

/** Bad arguments bring the server down in no way. */
export async function adversarial(check: Check, setting: Setting): Promise<Tried> {
  if (isListingOnly(check.tools))
    return { attempts: [], skipped: "tools is empty, so nothing may be called." };
  let skipped: string | undefined;
  const tried = await Audit.run(check, setting, async (audit) => {
    async function work(conversation: Conversation) {
      await audit.hold(conversation, [LISTS]);
      const { calls, notes } = callable(conversation.lists.tools, check.tools);
      if (calls.length > 0) {
        for (const note of notes) audit.notes.add(note);
        await new Adversary(audit, conversation).tryAll(calls, check);
      } else if (audit.attempts.every(({ unmet }) => unmet.length === 0))
        skipped =
          "No tool is marked read-only without being marked destructive or open-world. List those that may be called under tools, in a check file (docs/checks.md).";
    }
    await inEachRevision(audit, {
      protocol: check.protocol && [check.protocol],
      scope: "one",
      work,
    });
  });
  return skipped ? { attempts: [], skipped } : tried;
}

class Adversary {
  readonly #audit: Audit;
  readonly #conversation: Conversation;
  /** What each requirement has read in the conversation, which is too long to keep. */
  readonly #evidence = new Map(
    THROUGHOUT.map((requirement): [typeof requirement, Evidence] => [requirement, []]),
  );
  readonly #lenient: string[] = [];
  #readsNested = true;

  constructor(audit: Audit, conversation: Conversation) {
    this.#audit = audit;
    this.#conversation = conversation;
  }

  async tryAll(calls: Callable[], { seed, budget }: Check): Promise<void> {
    const targets = calls.map((call) => this.#targetOf(call));
    // The tools take turns, so that each is tried even if the budget runs out.
    const probes = targets
      .flatMap((target) =>
        badArgumentsFor(
          target.tool.inputSchema,
          target.arguments,
          target.validate,
          `${seed} ${target.name}`,
        ).map((bad, turn) => ({ target, bad, turn })),
      )
      .sort((a, b) => a.turn - b.turn);
    try {
      for (const [index, { target, bad }] of within(
        budget,
        [...probes.entries()],
        this.#audit.notes,
      )) {
        this.#audit.show(
          `${index + 1} of ${probes.length}: ${target.name}, ${bad.describe(bad.most)}`,
        );
        if (!target.isDown && (this.#readsNested || !bad.isNested)) await this.#probe(target, bad);
      }
    } finally {
      await this.#conversation.close();
      await this.#read();
      for (const [requirement, evidence] of this.#evidence)
        await this.#audit.hold(this.#conversation, [{ ...requirement, check: () => evidence }]);
    }
    this.#accountFor(targets);
  }

  /** Without arguments that are known to be sound, it cannot be said that a change broke them. */
  #targetOf(call: Callable): Target {
    const { validate } = readSchema(call.tool.inputSchema, this.#conversation.revision);
    const isSound = validate !== undefined && validate(call.arguments) === undefined;
    if (!isSound) {
      const why = validate
        ? "Give arguments that fit its schema under tools, in a check file"
        : "We cannot validate by its inputSchema";
      this.#audit.notes.add(`${call.name} is checked only for crashes and hangs. ${why}.`);
    }
    return {
      ...call,
      validate: isSound ? validate : () => undefined,
      answers: new Set(),
      isDown: false,
    };
  }

  async #probe(target: Target, bad: BadArguments) {
    const { name, validate, answers } = target;
    const args = bad.make(bad.most);
    const call = await this.#call(name, args);
    if (call instanceof NoAnswer) return this.#explain(target, bad, call);

    const probe = `${name}, ${bad.describe(bad.most)}`;
    if (call.succeeded) answers.add("success");
    else if (!call.brokeDown && !call.failure) answers.add(call.outcome);
    const wasAccepted = call.succeeded && validate(args ?? {}) !== undefined;
    if (wasAccepted && bad.mayBeForgiven) this.#lenient.push(probe);
    const findings =
      wasAccepted && !bad.mayBeForgiven
        ? [
            findingOf(
              ACCEPTS_INVALID,
              [`${probe}: ${call.describe("it")}`],
              this.#conversation.revision,
            ),
          ]
        : [];
    const observed = call.succeeded ? "success" : "error";
    this.#audit.record(probe, findings, { observed, durationMs: call.durationMs });
  }

  /** Reports a crash or a hang. A crash is tried at smaller sizes, to find the least that shows it. */
  async #explain(target: Target, bad: BadArguments, first: NoAnswer) {
    // Nobody starts a server at a URL again.
    const comesBack = this.#conversation.transport === "stdio";
    // A parser may limit nesting, as RFC 8259 allows. Then the request fails whatever the tool.
    if (
      comesBack &&
      bad.isNested &&
      (await this.#call(UNKNOWN_TOOL, bad.make(bad.most))) instanceof NoAnswer
    ) {
      this.#audit.notes.add(
        `It cannot read a message that is nested ${bad.most} deep, which is not counted.`,
      );
      this.#readsNested = false;
      return;
    }
    let [passes, fails, silence] = [0, bad.most, first];
    while (comesBack && silence.kind === "crash" && fails - passes > 1) {
      const size = (passes + fails) >> 1;
      const next = await this.#call(target.name, bad.make(size));
      if (next instanceof NoAnswer) [fails, silence] = [size, next];
      else passes = size;
    }
    target.isDown = true;
    const evidence = `${target.name}, ${bad.describe(fails)}: ${silence.message} The arguments were ${quote(bad.make(fails))}`;
    this.#audit.recordSilence(this.#conversation, target.name, silence, evidence);
  }

  async #call(name: string, args: unknown): Promise<Exchange | NoAnswer> {
    const conversation = this.#conversation;
    if (!conversation.isOpen) await this.#audit.reopen(conversation);
    try {
      const call = await conversation.call(name, args, { mayBeUnreadable: true });
      // A server may answer, and die a moment later.
      const next = await conversation.request(conversation.harmless);
      // It may also end a session at any time.
      if (next.status === 404) await conversation.close();
      else if (!next.result) throw new NoAnswer("crash", next);
      return call;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      await conversation.close();
      return error;
    } finally {
      await this.#read();
    }
  }

  async #read() {
    for (const [requirement, evidence] of this.#evidence) {
      if (!holdsIn(requirement, this.#conversation)) continue;
      evidence.push(...(await requirement.check(this.#conversation)));
    }
    this.#conversation.peer.forget();
  }

  /** A tool that gives one error whatever it is sent, as for a missing key, has not been tested. */
  #accountFor(targets: Target[]) {
    const { notes } = this.#audit;
    if (this.#lenient.length > 0)
      notes.add(
        `As SDKs do, it converted or dropped a value that breaks the schema in ${some(this.#lenient.length, "call")}. The first was ${this.#lenient[0]}.`,
      );
    const untested = targets.filter(
      ({ answers, isDown }) => !isDown && answers.size < 2 && !answers.has("success"),
    );
    if (untested.length === 0) return;
    const problem = `Valid and invalid arguments alike got the same error, or an internal one, from ${nameSome(untested.map(({ name }) => name))}.`;
    if (untested.length < targets.length) notes.add(problem);
    else
      throw new CannotGoOn(
        `Nothing was tested. ${problem} Give the server what it needs, such as a key, or give arguments that work under tools, in a check file.`,
      );
  }
}
