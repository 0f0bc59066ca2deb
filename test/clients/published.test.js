import { describe, expect, test } from "vitest";
import { describeSightings, readPublished, sightingsOf } from "../../cli/report/elsewhere.ts";
import { ENTRIES } from "../../clients/entries.ts";
import { causeRows } from "../../clients/known.ts";
import { amended, differences, resultsOf } from "../../clients/publish/results.ts";

const finding = (cause, basis = "advice") => ({
  cause,
  title: cause,
  severity: "high",
  basis,
  spec: "",
  cases: ["a"],
  evidence: "",
});

/** The results of a sweep whose cases showed these findings. */
function results(shown, { id = "acme", version = "1.0.0", transport = "http", ...origin } = {}) {
  const cases = Object.entries(shown).map(([id, findings]) => ({
    id,
    findings,
    rows: [],
    status: findings.length > 0 ? "findings" : "clean",
  }));
  const { digest = "old", startedAt = "2026-12-01T10:00:00.000Z", name } = origin;
  const findings = Object.values(shown).flat();
  return resultsOf(
    { cases, findings, transport, startedAt, library: { name: id, version } },
    { entry: { id, title: id, name, subject: ["--command", "driver"] }, place: 0, digest },
  );
}

test("every entry has published results, which say what they are of and rest on", () => {
  const published = readPublished();
  const wanted = ENTRIES.flatMap(({ id, transports = ["http", "stdio"] }) =>
    transports.map((transport) => `${id} ${transport}`),
  );
  expect(published.map(({ id, transport }) => `${id} ${transport}`).sort()).toEqual(wanted.sort());
  for (const { version, date, digest, causes, cases } of published) {
    expect(`${version} ${date} ${digest}`).toMatch(/^\d+\.\d+\.\d+ \d{4}-\d\d-\d\d [\da-f]{12}$/);
    const shown = new Set(Object.values(cases).filter(Array.isArray).flat());
    expect(new Set(Object.keys(causes))).toEqual(shown);
    for (const { basis, spec } of Object.values(causes))
      expect(`${basis} ${spec}`).toMatch(/^(advice $|(must|should) https:)/);
  }
});

test("a table gives each basis that a finding has among its clients", () => {
  const columns = ["advice", "must"].map((basis) => results({ a: [finding("dead", basis)] }));
  expect(causeRows(columns)).toMatchObject([{ bases: ["must", "advice"], counts: [1, 1] }]);
});

describe("a sweep of some cases", () => {
  const before = results({ a: [finding("dead")], b: [finding("slow")] });
  const later = { digest: "new", startedAt: "2026-12-31T10:00:00.000Z" };

  test("changes only those, and makes no stale result look fresh", () => {
    const after = amended(before, results({ a: [] }, later));
    expect(after).toMatchObject({
      date: "2026-12-01",
      digest: "old",
      cases: { a: "clean", b: ["slow"] },
    });
    expect(Object.keys(after.causes)).toEqual(["slow"]);
  });

  test("is not mixed with the results of another version", () => {
    expect(() => amended(before, results({ a: [] }, { version: "2.0.0" }))).toThrow(
      "are of acme 1.0.0, and this is 2.0.0. Sweep all its cases",
    );
  });

  test("can be held to the published results", () => {
    expect(differences(before, results({ a: [], b: [finding("slow")] }))).toEqual([
      "a is published as dead, and is now clean.",
    ]);
  });
});

describe("a finding says where else it is known", () => {
  const dead = { a: [finding("dead")] };
  const sdk = { id: "sdk", name: "the official SDK", version: "1.32.3" };
  const published = [
    results(dead, sdk),
    results(dead, sdk),
    results(dead, { id: "wrapper" }),
    results(dead, { id: "on-stdio", transport: "stdio" }),
    results({ b: [finding("dead")] }, { id: "elsewhere" }),
  ];
  const said = (swept, cause = "dead") =>
    describeSightings(
      sightingsOf({ cause, cases: ["a"] }, { transport: "http", ...swept }, published),
    );

  test("by the same cause, in the same case and over the same transport", () => {
    expect(said({})).toBe("The official SDK 1.32.3 and wrapper 1.0.0 do this too.");
    expect(said({}, "slow")).toBeUndefined();
  });

  test("and leaves out the very release that was swept", () => {
    expect(said({ name: "wrapper", version: "1.0.0" })).toBe(
      "The official SDK 1.32.3 does this too.",
    );
    expect(said({ name: "wrapper", version: "1.1.0" })).toContain("wrapper 1.0.0");
  });
});
