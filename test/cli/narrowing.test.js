// The search for what a client fails on, against a client that is only a rule.
import { expect, test } from "vitest";
import { withRequired } from "../../catalog/axes.ts";
import { describeScenarios } from "../../catalog/index.ts";
import { Mixes } from "../../cli/attempt/mixes.ts";

const NUMBERED = describeScenarios("mixed")[0].cases.filter(({ id }) => /:pairs/.test(id));
const CLEAN = { status: "clean", applicable: true, reached: true, findings: [] };
const FAILED = {
  ...CLEAN,
  status: "findings",
  findings: [{ code: "rejects_legal", title: "Fails" }],
};

async function sweep(fails, { transport = "http", cases = NUMBERED, controls = {} } = {}) {
  const mixes = new Mixes();
  const tried = [];
  const trials = {
    transport,
    control: async (id) => ({ wasTried: true, result: controls[id] ?? CLEAN }),
    ruleOut: async (result) => ({ result, controls: [] }),
    async examine(id) {
      const values = withRequired(id.replace("mixed:", "").split("+"));
      tried.push(values);
      return { subject: { about: { id } }, result: fails(values) ? FAILED : CLEAN, controls: [] };
    },
  };
  const results = (await Promise.all(cases.map(({ mix }) => mixes.examine(mix, trials)))).map(
    (it) => it.result,
  );
  const found = mixes.culprits.map(({ subject }) => subject.about.id.replace("mixed:", "")).sort();
  return { found, tried, results };
}

const failsOn =
  (...sets) =>
  (values) =>
    sets.some((set) => set.split("+").every((it) => values.includes(it)));

test("a sound client takes one attempt for each mix", async () => {
  expect(await sweep(() => false)).toMatchObject({ found: [], tried: { length: NUMBERED.length } });
});

test("each value, and each pair of values, is found if it is all that the client fails on", async () => {
  const sets = NUMBERED.flatMap(({ mix }) =>
    mix.flatMap((one, at) =>
      mix.slice(at).map((other) => [...new Set([one.name, other.name])].join("+")),
    ),
  );
  for (const set of new Set(sets)) {
    const { found, results } = await sweep(failsOn(set));
    const inFull = (id) => withRequired(id.split("+")).sort();
    expect(found.map(inFull), set).toEqual([inFull(set)]);
    expect(
      results.filter(({ status }) => status !== "clean"),
      set,
    ).toEqual([]);
  }
});

test("no defect hides another, whichever mix comes first", async () => {
  const defects = ["escapes", "gzip+charset", "gzip+paging", "sse+paging", "zstd"];
  for (const cases of [NUMBERED, NUMBERED.toReversed()])
    expect((await sweep(failsOn(...defects), { cases })).found).toEqual(defects);
});

test("a value is never tried if its own case has failed, or if stdio has no place for it", async () => {
  const { tried } = await sweep(() => false, { controls: { "mixed:legacy": FAILED } });
  expect(tried.flat().filter((it) => ["legacy", "session", "priming"].includes(it))).toEqual([]);
  const onStdio = (await sweep(() => false, { transport: "stdio" })).tried.flat();
  expect([onStdio.includes("escapes"), onStdio.includes("gzip"), onStdio.includes("crlf")]).toEqual(
    [true, false, false],
  );
});

test("a client that fails with no variation has one finding, and the mixes are not judged", async () => {
  const { found, results } = await sweep(() => true);
  expect(found).toEqual(["plain"]);
  expect(results.filter(({ reason }) => !/fails mixed:plain/.test(reason))).toEqual([]);
});

test("a failure that does not come again is blamed on no value", async () => {
  let attempts = 0;
  const { found, results } = await sweep(() => attempts++ === 0);
  expect(found).toEqual([]);
  expect(results.filter(({ status }) => status !== "clean")).toMatchObject([
    { status: "unjudged", findings: [] },
  ]);
});

test("a client that fails on any three values together cannot make the search endless", async () => {
  const { tried, results } = await sweep((values) => values.length > 2);
  expect(tried.length).toBeLessThan(300);
  expect(results.some(({ status }) => status === "findings")).toBe(true);
});
