/** Mixes: several values of axes.ts at once. A mix's kind is a name from a fixed set, or its values. */

import { clauses } from "../core/clauses.ts";
import { invalid, unknownName } from "../core/validate.ts";
import { type Framing, wantsSse } from "../worker/script/framing.ts";
import type { Script } from "../worker/script/schema.ts";
import { clashIn, EVENTS, VALUES, type Value, WIDE_TEXT, withRequired } from "./axes.ts";
import { always, type Notes, type Scenario, scenario } from "./define.ts";
import PAIRWISE from "./mixes.json" with { type: "json" };

/** Faults that a client may catch on a plain server, and miss beside other features. */
const FAULTS: Record<string, { about: string; control: string }> = {
  bad_output: {
    about: "output that breaks its schema",
    control: "result.schema_mismatch:wrong_type",
  },
  empty_result: { about: "a result that is an empty object", control: "result.empty:empty_object" },
  lost_answer: { about: "a stream that ends unanswered", control: "stream.ends_unanswered:clean" },
  new_tool: { about: "a tool that is added", control: "catalog.mutation" },
};

const FEATURES = ["sse", "paging", "output_schema", "oauth"];

const FIXED: Record<string, string[]> = Object.fromEntries([
  ...PAIRWISE.map((mix, index) => [`pairs_${`${index + 1}`.padStart(2, "0")}`, mix.split("+")]),
  ...Object.keys(FAULTS).flatMap((fault) => [
    [`all+${fault}`, [...FEATURES, "cache", fault]],
    [`all+session+${fault}`, [...FEATURES, "legacy", "session", fault]],
  ]),
]);

const KNOWN = [...VALUES.keys(), ...Object.keys(FAULTS)];
const PLAIN = "plain";
/** A longer list would make a title that nobody reads. */
const MOST_NAMED = 3;

const wrongKind = (message: string) => invalid([{ path: "params.kind", message }]);

/** The values of a kind, with those that they require, in the order of their axes. */
function namesIn(kind: string): string[] {
  const given = Object.hasOwn(FIXED, kind) ? (FIXED[kind] ?? []) : kind.split("+");
  const unknown = given.find((name) => !KNOWN.includes(name) && name !== PLAIN);
  if (unknown !== undefined)
    throw wrongKind(
      `${unknownName("value", unknown, KNOWN)} Give a fixed mix, such as "pairs_01", or join values with "+": ${KNOWN.join(", ")}.`,
    );
  const names = KNOWN.filter((name) => withRequired(given).includes(name));
  const faults = names.filter((name) => name in FAULTS);
  const clash = faults.length > 1 ? faults : clashIn(names);
  if (clash) throw wrongKind(`${clash.join(" and ")} cannot go together. Leave one out.`);
  return names;
}

const valuesOf = (names: string[]) => names.flatMap((name) => VALUES.get(name) ?? []);
const faultIn = (names: string[]) => names.flatMap((name) => FAULTS[name] ?? [])[0];

/** Those that a person would name. "Events with CR LF" says that there are events. */
const spokenOf = (names: string[]) =>
  valuesOf(names.filter((name) => !valuesOf(names).some((it) => it.requires?.includes(name))));

const listOf = (values: Pick<Value, "about">[]) =>
  new Intl.ListFormat("en").format(values.map(({ about }) => about));

/** The finding of a client that fails on these values. It does not depend on which mix had them. */
function failureOn(names: string[]) {
  const spoken = spokenOf(names);
  const topicOf = (value: Value) => value.topic ?? names.find((name) => VALUES.get(name) === value);
  const [first, ...others] = spoken;
  if (!first) return { cause: "fails_on_a_second_call", about: "a healthy server's second call" };
  if (spoken.length > MOST_NAMED)
    return { cause: "fails_on_a_mix", about: "a mix of legal variations" };
  const remedies = new Set(spoken.flatMap(({ remedy }) => remedy ?? []));
  return {
    cause: `fails_on_${[...new Set(spoken.map(topicOf))].sort().join("_with_")}`,
    about: others.length > 0 ? `${first.about} together with ${listOf(others)}` : first.about,
    ...(remedies.size > 0 && { remedy: [...remedies].join(" ") }),
  };
}

/** Gives another case of the catalog. */
type Catalog = (caseId: string) => { notes: Notes; script: Script };

function notesOf(names: string[], catalog: Catalog): Partial<Notes> & Pick<Notes, "summary"> {
  const [values, fault] = [valuesOf(names), faultIn(names)];
  const used = listOf([...spokenOf(names), ...(fault ? [fault] : [])]);
  const shared = {
    summary: used ? `The case has ${used}.` : "The server has no variation.",
    ...(names.includes("oauth") && { needs: "signIn" as const }),
  };
  const stdio = values.some(({ httpOnly }) => httpOnly) && {
    stdio: {
      none: "Some of its values have no place on stdio. A sweep there leaves those out of a fixed mix.",
    },
  };
  if (fault) {
    const {
      correctClient,
      legality,
      clause,
      expects,
      steps,
      mayFail,
      reached,
      stdio: own,
    } = catalog(fault.control).notes;
    const ofFault = { correctClient, legality, clause, expects, steps, mayFail, reached };
    return { ...ofFault, ...shared, stdio: own, ...stdio };
  }
  const unsure = names.includes("priming");
  const isMust = !unsure && values.length > 0 && values.every((it) => it.topic === EVENTS.topic);
  const value = names.includes("unicode") ? WIDE_TEXT : undefined;
  return {
    ...shared,
    ...stdio,
    ...(isMust && { correctClient: { must: "Reads the same messages as it would from JSON." } }),
    ...(unsure && {
      legality: { modern: "unspecified", legacy: "unspecified", "2025-11-25": "legal" },
    }),
    expects: [
      { rule: "reads_answers", ...failureOn(names), value, basis: isMust ? "must" : "advice" },
    ],
  };
}

function scriptOf(names: string[], catalog: Catalog): Script {
  const fault = faultIn(names);
  const parts = [...valuesOf(names), ...(fault ? [catalog(fault.control).script] : [])];
  const frame: Framing = Object.assign({}, ...valuesOf(names).map((value) => value.frame));
  // A frame alone would send JSON in chunks, which is a value of its own.
  const whole = { effect: "frame", ...(!wantsSse(frame) && { length: true }), ...frame } as const;
  const framed = Object.keys(frame).length > 0 ? ["request", "listen"] : [];
  const server: Script["server"] = Object.assign({}, ...parts.map(({ server }) => server));
  const rules = [
    ...framed.map((method) => always({ method }, whole)),
    ...parts.flatMap(({ rules = [] }) => rules),
  ];
  return {
    server,
    // Only a session has a GET stream. A modern listening stream is a request like any other.
    rules: rules.filter(({ when }) => when.method !== "listen" || server?.sessions),
    ...(!fault && { expects: ["reads_answers"] }),
  };
}

/** What a sweep has to know of a value, to leave it out and to narrow a failure. */
function describeValue(name: string) {
  const value: Partial<Value> = VALUES.get(name) ?? FAULTS[name] ?? {};
  const { requires = [], httpOnly = false, control } = value;
  return { name, requires, httpOnly, control, isFault: name in FAULTS };
}

export const mixedOf = (catalog: Catalog): Scenario =>
  scenario({
    id: "mixed",
    title: "Legal variations, mixed",
    summary:
      'The opening, lists, calls and errors all vary in several legal ways at once. Those named "pairs" have every pair of values. Those named "all" have one fault on a server with every feature. Any values joined with "+" are a kind too.',
    correctClient: { advice: "Works as it does on a plain server." },
    legality: "legal",
    clause: clauses.streams,
    expects: ["reads_answers"],
    kinds: Object.fromEntries([
      ...Object.keys(FIXED).map((kind) => {
        const names = namesIn(kind);
        return [kind, { ...notesOf(names, catalog), mix: names.map(describeValue) }];
      }),
      // It shows whether the client speaks the legacy era. In any other mix, it then has to.
      ["legacy", { ...notesOf(["legacy"], catalog), only: "legacy" }],
    ]),
    otherKind: (kind) => notesOf(namesIn(kind), catalog),
    reached: ({ requests }) => requests > 0,
    script: ({ kind }) => scriptOf(namesIn(kind), catalog),
  });
