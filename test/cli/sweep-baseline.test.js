import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Baseline } from "../../cli/sweep/baseline.ts";
import { sharedAccount } from "../support/account.js";
import { ROOT, user } from "./support/command.js";
import { CLIENT, client, driver, shell, sweeper, unwrapped } from "./support/sweep.js";

const server = sharedAccount();
const sweep = sweeper(server);
const retrying = client("--retry", "0");
/** What version 0.1.0 wrote for the plain client, with no retry. */
const RELEASED = join(import.meta.dirname, "fixtures/sweep-0.1.0.json");

test("--baseline fails on a change of behaviour, and not on timings or new cases", async () => {
  const me = user();
  const only = ["--only", "errors.connection_close"];
  const { cases } = await sweep(only, client("--open"), me);
  cases[0].client.durationMs += 60_000;
  const flags = [...only, "--baseline", me.write("before.json", { cases })];

  const same = await sweep([...flags, "--only", "baseline"], client("--open"), me);
  expect(same.code).toBe(0);
  expect(same.stdout).toContain("Compared 1 case with the baseline: nothing is worse.");
  expect(same.stdout).toContain(
    "In 1 case that the baseline lacks, only findings are compared: baseline.",
  );
  const changed = await sweep(flags, [...retrying, "--open"], me);
  expect(changed.code).toBe(1);
  expect(changed.stdout.match(/^ {2}errors.* was .*/gm)).toEqual([
    "  errors.connection_close: exit was 3, now 0",
    "  errors.connection_close: outcome was transport_error, now success",
    "  errors.connection_close: executions was 0, now 1",
  ]);
});

test("--fail-on fails on a finding, and with --baseline on a new one only", async () => {
  const me = user();
  const only = ["--only", "stream.ends_unanswered:abort"];
  const resending = driver("--resend");
  const save = async (name, command) => {
    const { cases, code } = await sweep(only, command, me);
    expect(code).toBe(0);
    return ["--baseline", me.write(name, { cases })];
  };
  const [sound, known] = [await save("sound.json", driver()), await save("known.json", resending)];
  const gate = [...only, "--fail-on", "high"];

  expect(await sweep(gate, resending, me)).toMatchObject({ code: 1, failing: [only[1]] });
  expect((await sweep([...gate, ...known], resending, me)).code).toBe(0);
  const worse = await sweep([...gate, ...sound], resending, me);
  expect([worse.code, worse.findings[0]]).toMatchObject([
    1,
    { code: "repeated_execution", new: true },
  ]);
  const mended = await sweep([...gate, ...known], driver(), me);
  expect([mended.code, mended.baseline.gone.length]).toEqual([0, 1]);
});

test("a file of 0.1.0 still serves, and shows a client that starts to ignore Retry-After", async () => {
  const flags = ["--only", "http.rate_limited:seconds", "--baseline", RELEASED];
  const same = await sweep(flags, client());
  expect(same).toMatchObject({ code: 0, baseline: { changes: [] } });
  expect((await sweep([...flags, "--fail-on", "high"], client())).code).toBe(0);
  expect(unwrapped(same.stdout)).toContain("has no record of findings, so they were not compared");
  const hasty = await sweep(flags, retrying);
  expect(hasty.code).toBe(1);
  expect(unwrapped(hasty.stdout)).toContain("ignored Retry-After was false, now true");
});

test("a case whose parameters changed is not compared, and a file with no other is refused", async () => {
  const flags = ["--only", "timeout.cooperative_deadline", "--baseline", RELEASED];
  expect(await sweep(flags, client())).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/shares no case with this sweep: .* other parameters/),
  });
  const { code, stdout } = await sweep([...flags, "--only", "baseline"], client("--open"));
  expect(code).toBe(0);
  expect(unwrapped(stdout)).toContain(
    "parameters or script changed, only findings are compared: timeout.cooperative_deadline.",
  );
  expect((await sweep(["--only", "http.flaky", "--baseline", RELEASED], client())).code).toBe(2);
});

describe("a report of format 2", () => {
  const saved = (name) => ["--baseline", join(import.meta.dirname, "fixtures", name)];

  test.each([
    [
      "sweep-format-2.json",
      "baseline,stream.ends_unanswered:abort,catalog.awkward_tool:deep_nesting",
      driver("--resend", "--shallow"),
      "loses_tools_to_deep_nesting",
    ],
    [
      "sweep-format-2-oauth.json",
      "oauth.bad_callback:missing_iss",
      [process.execPath, join(ROOT, "clients/drivers/sdk-1.js")],
      "trusts_a_callback_from_another_issuer",
    ],
  ])("%s still serves, though a cause has a new id", async (file, only, command, cause) => {
    const { code, baseline, findings } = await sweep(["--only", only, ...saved(file)], command);
    expect(findings).toContainEqual(expect.objectContaining({ cause, new: false }));
    expect(baseline).toMatchObject({ compared: only.split(",").length, changes: [], gone: [] });
    expect(code).toBe(0);
  });

  test("has a control's finding in every case, so that is not new in the control", async () => {
    const flags = ["--only", "errors.tool_error", ...saved("sweep-format-2-mistake.json")];
    expect(await sweep(flags, client())).toMatchObject({
      code: 0,
      findings: [{ code: "mistake", cases: ["baseline"], new: false }],
      baseline: { compared: 1, changes: [], gone: [] },
    });
  });
});

describe("--update-baseline", () => {
  const FILE = ["--baseline", "baseline.json"];
  const UPDATE = [...FILE, "--update-baseline"];

  test("writes a sorted line for each case, and the same bytes again", async () => {
    const me = user();
    const only = [
      "--only",
      "stream.ends_unanswered:abort,errors.tool_error,baseline,stdio.exit:mid_call",
    ];
    const write = async (flags, command) => {
      expect((await sweep([...flags, ...UPDATE], command, me)).code).toBe(0);
      return me.read("baseline.json");
    };
    const first = await write(only, driver("--resend"));
    expect(first).toBe(`{
  "baseline": 3,
  "transport": "http",
  "cases": {
    "baseline": {"status":"clean"},
    "errors.tool_error": {"status":"clean"},
    "stdio.exit:mid_call": {"status":"inapplicable"},
    "stream.ends_unanswered:abort": {"status":"findings","findings":["resends_call"]}
  }
}
`);
    expect(await write(only, driver("--resend"))).toBe(first);
    expect(await write(["--only", "stream.ends_unanswered:abort"], driver())).toBe(
      first.replace('"findings","findings":["resends_call"]', '"clean"'),
    );
  });

  test("keeps what a client did where there is no verdict, so that a change shows", async () => {
    const me = user();
    const only = ["--only", "errors.connection_close"];
    await sweep([...only, ...UPDATE], client(), me);
    expect((await sweep([...only, ...FILE], client(), me)).code).toBe(0);
    const { code, stdout } = await sweep([...only, ...FILE], retrying, me);
    expect([code, stdout]).toEqual([1, expect.stringContaining("exit was 3, now 0")]);
  });

  test.each([[[]], [["--skip", "baseline"]]])(
    "leaves the file alone if the client sends nothing, with %j",
    async (flags) => {
      const me = user();
      me.write("baseline.json", {
        baseline: 3,
        cases: { "errors.tool_error": { status: "clean" } },
      });
      const before = me.read("baseline.json");
      const { code } = await sweep(
        ["--only", "errors.tool_error", ...flags, ...UPDATE],
        ["true"],
        me,
      );
      expect([code, me.read("baseline.json")]).toEqual([2, before]);
    },
  );
});

const baselineOf = (me, cases) => ["--baseline", me.write("baseline.json", { baseline: 3, cases })];

test("a finding in a new script is new, even if another case has its cause", async () => {
  const me = user();
  const known = { status: "findings", findings: ["resends_call"] };
  const lost = { effect: "reply", status: 502, execute: true };
  const script = { rules: [{ when: { method: "tools/call", nth: 1 }, do: [lost] }] };
  const flags = [
    ...["--only", "stream.ends_unanswered:abort", "--script", me.write("mine.json", script)],
    ...["--fail-on", "high", ...baselineOf(me, { "stream.ends_unanswered:abort": known })],
  ];
  expect(await sweep(flags, driver("--resend"), me)).toMatchObject({
    code: 1,
    failing: ["script:mine"],
    findings: [{ cause: "resends_call", new: true }],
  });
});

test("a case that was clean and has no verdict is tried again, and then fails", async () => {
  const me = user();
  const flags = ["--only", "result.rich_content", "--fail-on", "high"];
  const saved = baselineOf(me, { "result.rich_content": { status: "clean" } });
  const done = await sweep([...flags, ...saved], shell(`${CLIENT} --open >> log`), me);
  expect(done).toMatchObject({ code: 1, baseline: { changes: [{ kind: "unjudged" }] } });
  expect(unwrapped(done.stdout)).toContain("with a verdict before and none now");
  // The first start is on the healthy server. A busy machine may cause more.
  expect(me.read("log").match(/Calling/g).length).toBeGreaterThanOrEqual(3);
});

test("so does one that had a finding", async () => {
  const me = user();
  const saved = baselineOf(me, {
    "result.rich_content": { status: "findings", findings: ["drops_blocks"] },
  });
  const done = await sweep(
    ["--only", "result.rich_content", "--fail-on", "high", ...saved],
    shell(`${CLIENT} --open >> log`),
    me,
  );
  expect(done).toMatchObject({ code: 1, baseline: { changes: [{ kind: "unjudged" }], gone: [] } });
});

test("a control's finding that has been fixed leaves the baseline, under --only too", async () => {
  const me = user();
  const saved = baselineOf(me, {
    baseline: { status: "findings", findings: ["missing_version_header"] },
  });
  await sweep(["--only", "errors.tool_error", "--update-baseline", ...saved], driver(), me);
  expect(me.readJson(saved[1]).cases.baseline).toEqual({ status: "clean" });
});

test("a script of the baseline that a sweep of everything lacks is a lost verdict", () => {
  const me = user();
  const [, file] = baselineOf(me, { "script:mine": { status: "clean" } });
  const changes = (flags) =>
    new Baseline(me.path(file), { transport: "http", ...flags }).compare([], {
      controls: [],
      notRun: [],
    }).changes;
  expect(changes({})).toMatchObject([{ id: "script:mine", kind: "unjudged" }]);
  expect(changes({ only: ["stream.*"] })).toEqual([]);
});

test("changes are listed worst first", async () => {
  const me = user();
  const ids = [
    "catalog.facet_unavailable",
    "http.rate_limited:seconds",
    "stream.ends_unanswered:abort",
  ];
  const saved = baselineOf(me, Object.fromEntries(ids.map((id) => [id, { status: "clean" }])));
  const { baseline } = await sweep(["--only", ids.join(), ...saved], driver("--resend"), me);
  const ranks = baseline.changes.map(({ severity, kind }) => severity ?? kind);
  expect([...new Set(ranks)].filter((it) => it !== "low")).toEqual(["high", "medium", "unjudged"]);
});

test.each([
  ['"baseline": "three", "cases": {}', /line 1: baseline: .*Give a whole number/],
  ['"baseline": 4, "cases": {}', /A later Misfire wrote this file/],
  [
    '"baseline": 3.0, "cases": {"baseline": {"status": "claen"}}',
    /^[^\n]*status: Got "claen".*\n$/,
  ],
  [
    '"baseline": 3,\n<<<<<<< HEAD\n"cases": {}\n=======\n"cases": {}\n>>>>>>> main\n',
    /line 2: A merge conflict starts here/,
  ],
])("a baseline with %j is refused", async (members, message) => {
  const me = user();
  const flags = ["--baseline", me.write("baseline.json", `{${members}}`)];
  expect(await sweep(flags, client(), me)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
