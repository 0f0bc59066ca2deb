// Adds mixes to catalog/mixes.json until every pair of values occurs. It changes none that is there.
// No library fits: covertable does not finish with our constraints, and PICT has to be compiled.
import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { AXES, clashIn, VALUES, withRequired } from "../catalog/axes.ts";

const FILE = join(import.meta.dirname, "../catalog/mixes.json");
/** How long the search tries before it takes one more mix. */
const STEPS = 400;

/** A mix has one choice for each axis: a value, or "no AXIS". That too is to meet every value. */
type Choices = string[];

const valuesIn = (choices: Choices) => choices.filter((name) => VALUES.has(name));

const choicesOf = (values: string[]): Choices =>
  Object.entries(AXES).map(([axis, own]) => values.find((name) => name in own) ?? `no ${axis}`);

const pairsIn = (choices: Choices) =>
  choices.flatMap((one, at) => choices.slice(at + 1).map((other) => `${one}+${other}`));

function isPossible(choices: Choices): boolean {
  const all = withRequired(valuesIn(choices));
  return !clashIn(all) && !all.some((name) => choices.includes(`no ${VALUES.get(name)?.axis}`));
}

/** The mix with this pair in it, less what cannot go with the pair. */
const withPair = (mix: Choices, pair: Choices): Choices =>
  choicesOf(withRequired(valuesIn([...pair, ...mix.filter((it) => isPossible([...pair, it]))])));

const byAxis = Object.entries(AXES).map(([axis, own]) => [...Object.keys(own), `no ${axis}`]);
const wanted = byAxis
  .flatMap((own, at) =>
    own.flatMap((one) =>
      byAxis
        .slice(at + 1)
        .flat()
        .map((it) => [one, it]),
    ),
  )
  .filter(isPossible);

const written = z.array(z.string()).parse(JSON.parse(readFileSync(FILE, "utf8")));
const mixes = written.map((mix) => choicesOf(mix.split("+")));

// Each step puts a missing pair into the new mix where that covers the most, and uncovers the least.
for (let step = 0; ; step++) {
  const counts = Map.groupBy(mixes.flatMap(pairsIn), (pair) => pair);
  const missing = wanted.filter((pair) => !counts.has(pair.join("+")));
  const pair = missing[randomInt(missing.length || 1)];
  if (!pair) break;
  if (step % STEPS === 0) mixes.push(choicesOf([]));
  const changes = mixes.slice(written.length).map((mix, at) => {
    const changed = withPair(mix, pair);
    const own = new Set(pairsIn(mix));
    const alone = (it: string) => (counts.get(it)?.length ?? 0) === Number(own.has(it));
    const gain = pairsIn(changed).filter(alone).length - [...own].filter(alone).length;
    return { at: written.length + at, changed, gain: gain + Math.random() };
  });
  const best = changes.reduce((a, b) => (b.gain > a.gain ? b : a));
  mixes[best.at] = best.changed;
}

writeFileSync(
  FILE,
  `${JSON.stringify(
    mixes.map((mix) => valuesIn(mix).join("+")),
    null,
    2,
  )}\n`,
);
console.log(`There are ${mixes.length} mixes, of which ${mixes.length - written.length} are new.`);
