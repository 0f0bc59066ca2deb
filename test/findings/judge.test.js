import { describe, expect, test } from "vitest";
import { groupFindings } from "../../findings/finding.ts";
import {
  answered,
  codes,
  command,
  driven,
  failed,
  gives,
  judged,
  LEGACY,
  lists,
  MODERN,
  report,
  step,
  text,
  throws,
} from "./evidence.js";

const ENDS = "stream.ends_unanswered:clean";
const cut = failed("no_answer", { faults: ["cut"], executed: true });
const resends = (first) => gives(text(report(1)), first, answered(1, { retry: true, after: 30 }));

describe("a call that runs twice", () => {
  const seen = (first, options) => codes(driven(ENDS, { call1: resends(first) }, options));

  test("is a finding, unless the revision asks for the resend", () => {
    expect([seen(cut), seen(cut, { revision: MODERN })]).toEqual([["repeated_execution"], []]);
    const givenUp = failed("no_answer", { executed: true, cancelled: true });
    expect(seen(givenUp, { revision: MODERN })).toEqual(["repeated_execution"]);
  });

  test("is none if the first did not run, or the tool says that it is harmless", () => {
    expect(seen({ ...cut, executed: false })).toEqual([]);
    expect(
      seen(cut, { server: { tools: [{ name: "tool", annotations: { idempotentHint: true } }] } }),
    ).toEqual([]);
  });

  test("is none if the plan or the command makes the same call again by itself", () => {
    const again = answered(2, { retry: true });
    const steps = { call1: throws("Ended", cut), call2: gives(text(report(2)), again) };
    expect(codes(driven(ENDS, steps, { target: { tool: "tool" } }))).toEqual([]);
    const repeats = (healthy) =>
      codes(judged(ENDS, [cut, again], command(), { healthy })).includes("repeated_execution");
    expect([1, 2].map((calls) => repeats({ calls }))).toEqual([true, false]);
    expect([1, 2].map((calls) => repeats({ calls, exit: 1 }))).toEqual([true, false]);
  });

  test("is one if the client sends it twice at once", () => {
    const call1 = gives(text(report(1)), answered(9), answered(1));
    expect(codes(driven("baseline", { call1 }))).toEqual(["repeated_execution"]);
  });
});

describe("recovery", () => {
  const dead = (row) => throws("Session not found", { outcome: "http_error", status: 404, ...row });
  const EXPIRED = "session.expired:not_found";

  test("is judged on the last call, so a client may take one failure to reconnect", () => {
    const steps = { call1: dead({ faults: ["change"] }), call2: dead() };
    expect(codes(driven(EXPIRED, steps))).toEqual([]);
    expect(driven(EXPIRED, { ...steps, call3: dead() }).findings).toMatchObject([
      {
        code: "no_recovery",
        severity: "high",
        basis: "must",
        spec: expect.stringMatching(/2025-11-25\/basic\/transports#session-management$/),
      },
    ]);
  });

  test("is not judged while a script's fault lasts", () => {
    const broken = throws("502", failed("http_error", { status: 502 }));
    expect(codes(driven(undefined, { call1: broken, call2: broken, call3: broken }))).toEqual([
      "no_recovery?",
    ]);
  });
});

describe("one defect is one finding", () => {
  test("a crash is not also a failure to recover, or on legal behaviour", () => {
    const steps = {
      call1: step("crash", 20, [cut], { error: "Boom" }),
      pause1: null,
      close1: null,
    };
    expect(codes(driven(ENDS, steps, { ended: { exit: 1 } }))).toEqual(["crash"]);
    expect(codes(driven("framing.sse:cr", steps, { ended: { exit: 1 } }))).toEqual(["crash"]);
  });

  test("a process that ends in mid-plan has crashed, unless it was stopped", () => {
    const seen = (exit) =>
      codes(driven(ENDS, { call1: throws("Ended", cut), pause1: null }, { ended: { exit } }));
    expect(seen(1)).toEqual(["crash"]);
    expect([seen(null), seen(137)]).toEqual([["no_recovery?"], ["no_recovery?"]]);
  });

  test("a hang is not also a vague error, or a hang-up with no notice", () => {
    const page = failed("http_error", { status: 502, mistakes: ["silent_hang_up"] });
    expect(codes(driven("http.html_error", { call1: step("hang", 8000, [page]) }))).toEqual([
      "hang",
    ]);
  });

  test("a request that is refused for a mistake is not also a failure on legal behaviour", () => {
    const name = "verify_order_region_param_header";
    const call1 = throws("400", {
      name,
      outcome: "http_error",
      status: 400,
      mistakes: ["header_mismatch"],
    });
    expect(codes(driven("compat.sdk_v2", { call1 }, { revision: MODERN }))).toEqual(["mistake"]);
  });

  test("cases that show one cause are one group, in the words of the worst, and groups go worst first", () => {
    const dead = throws("No session", { outcome: "http_error", status: 404, faults: ["change"] });
    const steps = { call1: dead, call2: throws("Closed"), call3: throws("Closed") };
    const results = [
      [ENDS, { call1: step("error", 3000, [cut]) }],
      ["session.expired:bad_request", steps],
      ["session.expired:not_found", steps],
    ].map(([id, steps]) => ({ id, ...driven(id, steps) }));
    expect(groupFindings(results)).toMatchObject([
      {
        code: "no_recovery",
        basis: "must",
        cases: ["session.expired:not_found", "session.expired:bad_request"],
      },
      { code: "hang", cases: [ENDS] },
    ]);
  });
});

test("a mistake takes the code that fits it, and one with an excuse or of a newer server is none", () => {
  const seen = (mistake) =>
    judged("baseline", [answered(1, { mistakes: [mistake] })]).findings.map(({ code }) => code);
  expect(
    ["reused_id", "early_resume", "token_in_query", "missing_client_info", "constructor"].map(seen),
  ).toEqual([["mistake"], ["ignored_wait"], ["unsafe"], [], []]);
});

test("tools are told by their markers or their names, and never by counting", () => {
  const all = [
    "run_configured_test_scenario",
    ...[2, 3, 4, 5, 6, 7, 8, 9, 10].map((n) => `tool_${n}`),
  ];
  const renamed = (names) => names.map((name) => ({ name: `mcp__server__${name}` }));
  const others = renamed([..."abcdefghijkl"]).map(({ name }) => ({ name: `other_${name}` }));
  const offers = (tools, pagesFetched) =>
    codes(
      driven(
        "catalog.pagination:none",
        { list1: lists(tools) },
        { facts: { pagesOffered: 3, pagesFetched } },
      ),
    );
  expect(offers([...all.slice(0, 3), ...others], 0)).toEqual(["lost_tools"]);
  expect(offers([...renamed(all.slice(0, 3)), ...others], 0)).toEqual(["lost_tools"]);
  expect(offers(all.slice(0, 1), 3)).toEqual(["lost_tools"]);
  expect([offers(all, 3), offers([...renamed(all), ...others], 3)]).toEqual([[], []]);
  expect(offers(others, 3)).toEqual(["lost_tools?"]);
});

test("part of a list, after a page has failed, is no pass", () => {
  const list1 = lists(
    ["run_configured_test_scenario"],
    failed("rpc_error", { method: "tools/list" }),
  );
  expect(codes(driven("catalog.pagination:error_after_page_n", { list1 }))).toEqual([
    "lost_tools?",
  ]);
});

test("an expectation holds only in the revisions that have it", () => {
  const rows = [
    failed("result", { method: "oauth/server_metadata", phase: "auth" }),
    { method: "oauth/authorize", phase: "auth" },
    { method: "initialize" },
  ];
  const seen = (revision) =>
    codes(judged("oauth.bad_metadata:no_pkce", rows, undefined, { revision }));
  expect([seen(LEGACY), seen("2025-06-18")]).toEqual([["unsafe"], []]);
});

describe("what is not a pass", () => {
  const unreached = { run: { reached: false } };

  test.each([
    ["ask.endless", {}, /speaks 2025-11-25, and the case is for 2026-07-28/],
    ["ask.roots", {}, /did not declare roots/],
    ["listen.silent", {}, /opens no listening stream/],
    ["catalog.facet_unavailable", {}, /has no listResources/],
    ["oauth.bad_metadata:no_pkce", { can: [], run: {} }, /has no signIn/],
  ])("%s does not apply", (id, options, reason) => {
    expect(driven(id, {}, { ...unreached, ...options })).toMatchObject({
      applicable: false,
      reached: false,
      reason: expect.stringMatching(reason),
    });
  });

  test("a client that failed earlier has not reached a case, whatever it lacks", () => {
    const connect1 = throws("Refused", { method: "initialize" });
    expect(driven("ask.roots", { connect1 }, { ...unreached, facts: { calls: 0 } })).toEqual({
      applicable: true,
      reached: false,
      reason: "The client did not get as far as the fault. Connecting failed with “Refused”.",
      findings: [],
      unjudged: [],
    });
    expect(judged("ask.endless", [], undefined, unreached)).toMatchObject({
      applicable: true,
      reason: "No request arrived.",
    });
  });

  test("a command that calls another tool than the plan's has shown nothing", () => {
    const client = command({ output: report(1) });
    expect(codes(judged("compat.sdk_v2", [answered(1)], client))).toEqual(["rejects_legal?"]);
  });

  test("a call whose tool may still run may still run twice", () => {
    const seen = judged(
      "timeout.uncooperative_hang",
      [failed("pending", { durationMs: null })],
      undefined,
      { facts: { dueExecutions: 1 } },
    );
    expect(codes(seen)).toContain("repeated_execution?");
  });

  test("the record alone leaves open what only the client knows, and says how to supply it", () => {
    const { findings, unjudged } = judged(ENDS, [cut]);
    expect(findings).toEqual([]);
    expect(unjudged).toEqual(
      ["false_success", "hang", "no_recovery"].map((code) => ({
        code,
        reason: expect.stringContaining("Sweep a driver"),
      })),
    );
  });
});

test("a script that fails no request has not tested what it expects of a failure", () => {
  expect(driven(["reports_failure"], {})).toMatchObject({
    reached: false,
    reason: expect.stringMatching(/^No request failed/),
  });
});
