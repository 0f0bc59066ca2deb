import type { Issue } from "../../../core/problem.ts";
import type { Script } from "../schema.ts";
import { warnOfEffect } from "./effects.ts";
import { companionsOf, overruled } from "./overruled.ts";
import { warnOfPlaceholders } from "./placeholders.ts";
import { type Reading, read, type Warnings } from "./reading.ts";
import { warnOfServer } from "./server.ts";
import { warnOfWhen } from "./when.ts";

/** No rule is passed over for the sake of another, since a check goes by which rules have one. */
const MOST_FOR_A_RULE = 10;
const MOST_FOR_THE_SERVER = 50;

/** A run is described again and again, and reading a long list of tools takes a while. */
const known = new WeakMap<Script, Issue[]>();

/** What a valid script says and will not do, from reading it alone. */
export function warningsOf(script: Script): Issue[] {
  const warnings = known.get(script) ?? findWarnings(read(script));
  known.set(script, warnings);
  return warnings;
}

const findWarnings = (reading: Reading): Issue[] => [
  ...warnOfServer(reading).take(MOST_FOR_THE_SERVER),
  ...reading.rules.flatMap((rule) => warnOfRule(rule, reading).take(MOST_FOR_A_RULE).toArray()),
];

function* warnOfRule(rule: Reading["rules"][number], reading: Reading): Warnings {
  yield* warnOfWhen(rule, reading);
  const { when } = rule;
  const companions = companionsOf(rule, reading);
  const context = { ...reading, when, companions: companions.map(({ effect }) => effect) };
  for (const own of rule.effects) {
    const warning = overruled(own, companions);
    if (warning) yield warning;
    else yield* warnOfEffect(own, context);
    const { effect } = own.effect;
    if (effect === "ask" || effect === "change") continue;
    yield* warnOfPlaceholders(own.written, own.path, {
      effect,
      hasWindow: when.forMs !== undefined,
    });
  }
}
