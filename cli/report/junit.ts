import { markup } from "../markup.ts";
import { inertLine } from "../terminal.ts";
import type { Suite, Test } from "./tests.ts";

export function renderJunit({ name, classname, durationMs, tests }: Suite): string {
  const count = (wanted: Test["verdict"]) =>
    tests.filter(({ verdict }) => verdict === wanted).length;
  const totals = markup`tests="${tests.length}" failures="${count("failure")}" errors="${count("error")}" time="${durationMs / 1000}"`;
  const names = distinct(tests.map((test) => test.name));
  const cases = tests.map(
    (test, index) => markup`
    <testcase name="${names[index]}" classname="${classname}" time="${(test.durationMs ?? 0) / 1000}">${bodyOf(test)}</testcase>`,
  );
  // Jenkins' schema allows `skipped` only on a single suite.
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="misfire" ${totals}>
  <testsuite name="${name}" ${totals} skipped="${count("skipped")}">${cases}
  </testsuite>
</testsuites>
`.text;
}

function bodyOf({ verdict, message = "", lines = [] }: Test) {
  const text = lines.join("\n");
  if (verdict === "passed") return text && markup`<system-out>${text}</system-out>`;
  return markup`<${verdict} message="${inertLine(message)}">${text}</${verdict}>`;
}

/** Some CI systems keep only the first test case of a name, so later ones are numbered. */
function distinct(names: string[]): string[] {
  const taken = new Set(names);
  return names.map((name, index) => {
    if (names.indexOf(name) === index) return name;
    let number = 2;
    while (taken.has(`${name} (${number})`)) number += 1;
    taken.add(`${name} (${number})`);
    return `${name} (${number})`;
  });
}
