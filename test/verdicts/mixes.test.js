// Real sweeps of a client with defects that a mix, a legacy form or a long case has to find.
import { expect, test } from "vitest";
import { user } from "../cli/support/command.js";
import { bundled } from "../support/bundle.js";

const FRAGILE = bundled("test/verdicts/fragile.js");

async function sweep(me, flags, ...defects) {
  const { stdout } = await me.run(
    "sweep",
    "--json",
    "sweep.json",
    flags,
    "--",
    ...FRAGILE,
    defects,
  );
  return { stdout, ...me.readJson("sweep.json") };
}

const casesByCause = ({ findings }) =>
  Object.fromEntries(findings.map(({ cause, cases }) => [cause, cases]));

test("five defects at once are each narrowed to their values, and a baseline sees them fixed", async () => {
  const me = user();
  const defects = [
    "sse-charset",
    "strict-fields",
    "zipped-error",
    "forgets-schemas",
    "no-line-ends",
  ];
  const baseline = ["--baseline", "base.json"];
  const report = await sweep(me, ["--only", "mixed", ...baseline, "--update-baseline"], ...defects);
  expect(casesByCause(report)).toEqual({
    fails_on_a_content_type_spelt_otherwise_with_valid_server_sent_events: ["mixed:sse+charset"],
    fails_on_unknown_fields: ["mixed:unknown_fields"],
    fails_on_compression_that_it_offered_with_rpc_error: ["mixed:gzip+rpc_error"],
    fails_on_valid_server_sent_events: ["framing.sse:cr"],
    unchecked_output: ["mixed:paging+bad_output"],
  });
  const numbered = report.cases.filter(({ id }) => /^mixed:pairs/.test(id));
  expect(new Set(numbered.map(({ status }) => status))).toEqual(new Set(["clean"]));
  expect(numbered.flatMap(({ leftOut = [] }) => leftOut)).toEqual(
    expect.arrayContaining(["cr", "unknown_fields"]),
  );

  const pair = report.findings.find(({ cases }) => cases[0] === "mixed:sse+charset");
  expect(pair).toMatchObject({
    code: "rejects_legal",
    title:
      "Fails on server-sent events together with a Content-Type that ends in '; charset=utf-8'",
    rerun: expect.stringContaining("sweep --only mixed:sse+charset "),
  });
  const again = await sweep(
    me,
    ["--only", "mixed:sse+charset,mixed:unknown_fields", ...baseline],
    "sse-charset",
  );
  expect(casesByCause(again)).toEqual({ [pair.cause]: pair.cases });
  expect(again.baseline).toMatchObject({ changes: [], gone: [{ id: "mixed:unknown_fields" }] });
}, 600_000);

test("the long cases find both slow defects, in the legacy form of a client that speaks both eras", async () => {
  const only = ["--only", "listen.never_lasts,elicitation.slow_person"];
  const report = await sweep(user(), only, "no-listening", "no-slow-person");
  expect(report.cases).toMatchObject([
    {
      era: "legacy",
      findings: [{ cause: "never_slows_down", repair: "clients/careful/listening.ts" }],
    },
    {
      era: "legacy",
      findings: [
        {
          cause: "times_out_on_a_person",
          evidence: expect.stringMatching(/^On a server of the legacy era/),
        },
      ],
    },
  ]);
}, 300_000);
