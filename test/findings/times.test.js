// Each guilty reading stands beside the innocent ones that look like it.
import { describe, expect, test } from "vitest";
import {
  answered,
  codes,
  command,
  driven,
  failed,
  gives,
  judged,
  listening,
  report,
  step,
  text,
  throws,
} from "./evidence.js";

const ENDS = "stream.ends_unanswered:clean";
const cut = (row) => failed("no_answer", { faults: ["cut"], executed: true, ...row });
const timesOut = (...rows) => step("error", 3005, rows, { error: "Timed out" });

describe.each([0, 90, -90, 60_000, -60_000])("with the server's clock %i ms ahead", (skewMs) => {
  const seen = (id, steps) => codes(driven(id, steps, { skewMs }));

  test("a client that waits out its timeout after the stream has ended hangs", () => {
    expect(seen(ENDS, { call1: timesOut(cut()) })).toEqual(["hang"]);
  });

  test("one that fails at once, or slowly but before its timeout, does not", () => {
    expect(seen(ENDS, { call1: throws("Ended", cut()) })).toEqual([]);
    expect(seen(ENDS, { call1: step("error", 2500, [cut()]) })).toEqual([]);
  });

  test("nor does one whose response ended late", () => {
    expect(seen(ENDS, { call1: timesOut(cut({ durationMs: 2500 })) })).toEqual([]);
  });

  test("one whose response ended halfway through its timeout cannot be called clean", () => {
    expect(seen(ENDS, { call1: timesOut(cut({ durationMs: 1400 })) })).toEqual(["hang?"]);
  });

  test("a client does not hang whose request reached the server only after it had given up", () => {
    expect(seen(ENDS, { call1: timesOut(cut({ after: 3100 })) })).not.toContain("hang");
    const late = answered(1, { faults: ["frame"], after: 3100 });
    expect(seen("framing.sse:crlf", { call1: timesOut(late) })).not.toContain("rejects_legal");
    const call3 = timesOut(answered(3, { after: 3100 }));
    expect(seen(ENDS, { call1: throws("Ended", cut()), call3 })).toEqual(["no_recovery?"]);
  });

  test("a client that no longer sends its calls has not recovered", () => {
    expect(
      seen(ENDS, { call1: throws("Ended", cut()), call2: timesOut(), call3: timesOut() }),
    ).toEqual(["no_recovery"]);
  });

  test("a first call that was never sent does not shift the others", () => {
    expect(seen("result.false_success", { call1: throws("Not connected") })).toEqual([]);
    expect(seen(ENDS, { call1: throws("Not connected") })).not.toContain("lost_content");
  });

  test("a failure is held to its own call's row", () => {
    expect(seen(ENDS, { call1: gives(text(), cut({ markers: [], executed: false })) })).toEqual([
      "false_success",
    ]);
  });

  test("a stream leaks if it lasts until the process ends, and not if it ends soon after the close", () => {
    const connect = (durationMs) =>
      step("success", 50, [{ method: "initialize" }, listening({ durationMs })]);
    expect(seen("session.healthy", { connect1: connect(1700) })).toEqual(["leak"]);
    expect(seen("session.healthy", { connect1: connect(900) })).toEqual([]);
  });
});

describe("a loaded machine makes no finding", () => {
  test("when the request itself was late", () => {
    expect(codes(driven(ENDS, { call1: timesOut(cut({ after: 2600 })) }))).toEqual([]);
  });

  test("when the opening was held up on its way", () => {
    const opening = (after) => ({ method: "initialize", faults: ["frame"], after });
    const seen = (...rows) => codes(driven("framing.sse:cr", { connect1: timesOut(...rows) }));
    expect(seen(opening(10))).toEqual(["rejects_legal"]);
    expect(seen(opening(3500))).toEqual(["rejects_legal?"]);
    expect(seen(opening(10), { method: "notifications/initialized", after: 3500 })).toEqual([
      "rejects_legal?",
    ]);
  });

  test("when the machine stood still, and it makes no pass either", () => {
    const seen = (call1, ms) =>
      codes(driven("framing.sse:crlf", { call1 }, { stalls: [[250, 250 + ms]] }));
    const call1 = timesOut(answered(1, { faults: ["frame"] }));
    expect([seen(call1, 2800), seen(call1, 600)]).toEqual([["rejects_legal?"], ["rejects_legal"]]);

    const limited = failed("http_error", { status: 429 });
    const patient = step("success", 2050, [limited, answered(1, { retry: true, after: 2000 })], {
      result: text(report(1)),
    });
    const waits = (stalls) =>
      codes(driven("http.rate_limited:seconds", { call1: patient }, { stalls }));
    expect([waits([]), waits([[250, 2100]])]).toEqual([[], ["ignored_wait?"]]);
  });

  test("when the client gave up on a legal answer before it had come", () => {
    const crlf = (row) => codes(driven("framing.sse:crlf", { call1: timesOut(row) }));
    expect(crlf(cut({ durationMs: 2990, cancelled: true }))).toEqual(["rejects_legal?"]);
    expect(crlf(answered(1, { faults: ["frame"], cancelled: true }))).toEqual(["rejects_legal"]);
  });

  test("when the call that shows the recovery was slow", () => {
    const call3 = timesOut(answered(3, { after: 2900 }));
    expect(codes(driven(ENDS, { call1: throws("Ended", cut()), call3 }))).toEqual(["no_recovery?"]);
  });

  test("when the time ran out below a likely bound on pages", () => {
    const page = (_, n) =>
      failed("result", {
        method: "tools/list",
        phase: "discovery",
        params: { cursor: "c" },
        after: n * 20,
      });
    const pages = (outcome, length) =>
      codes(
        driven("catalog.pagination:cursor_loop", {
          list1: step(outcome, 8000, Array.from({ length }, page)),
        }),
      );
    expect([pages("hang", 390), pages("hang", 60)]).toEqual([
      ["loop"],
      ["loop?", "rejects_legal?"],
    ]);
    expect(pages("error", 390)).toEqual([]);

    // Only the client's own timeout ends these, and the slower server is no backoff of the client's.
    const untilTimeout = (length) => {
      const rows = Array.from({ length }, (_, n) => {
        const ms = Math.floor(3000 / length);
        return { ...page(), after: n * ms, durationMs: ms - 5 };
      });
      const list1 = step("error", 3000, rows, { error: "Timed out" });
      return codes(driven("catalog.pagination:cursor_loop", { list1 }));
    };
    expect([untilTimeout(150), untilTimeout(10)[0]]).toEqual([["loop"], "loop?"]);

    const copies = Array.from({ length: 1200 }, (_, n) => ({ name: `tool_${n % 3}` }));
    const list1 = step("success", 8000, Array.from({ length: 390 }, page), { result: copies });
    expect(codes(driven("catalog.pagination:cursor_loop", { list1 }))).toEqual(["loop"]);
  });
});

describe("a wait that has a reason is no hang", () => {
  test("for a rate limit, or a backoff after 503", () => {
    const waits = (status) =>
      codes(
        driven("http.html_error", {
          call1: step("hang", 8000, [failed("http_error", { status })]),
        }),
      );
    expect([waits(429), waits(503), waits(502)]).toEqual([[], ["hang?"], ["hang"]]);
  });

  test("for a call that progress keeps alive", () => {
    const call1 = step("hang", 8000, [failed("no_answer", { durationMs: 8400 })]);
    expect(
      codes(driven("stream.progress:endless", { call1 }, { facts: { injected: 40 } })),
    ).toEqual(["hang?"]);
    expect(codes(driven("stream.stalls:mid_body", { call1 }))).toEqual(["hang"]);
  });

  test("for the retry of a call that timed out", () => {
    const rows = [
      failed("no_answer", { durationMs: 3000, cancelled: true }),
      answered(1, { after: 3900, retry: true }),
    ];
    const call1 = step("success", 4000, rows, { result: text(report(1)) });
    expect(codes(driven("timeout.cooperative_deadline", { call1 }))).toEqual([]);
  });
});

test("a cancellation long after the stream's end shows a hang with no word from the client", () => {
  const notice = (after) => ({
    method: "notifications/cancelled",
    params: { requestId: 0 },
    after,
  });
  expect(codes(judged(ENDS, [cut({ cancelled: true }), notice(5000)]))).toContain("hang");
  expect(codes(judged(ENDS, [cut({ cancelled: true }), notice(300)]))).toContain("hang?");
});

test("a command that is slow to start has not hung, and one that is stopped long after the failure has", () => {
  const seen = (exit, durationMs) =>
    codes(judged(ENDS, [cut({ after: 4000 })], command({ exit, ms: durationMs }))).filter((code) =>
      code.startsWith("hang"),
    );
  expect([seen(1, 4200), seen(1, 7000), seen(null, 5000), seen(null, 30_000)]).toEqual([
    [],
    ["hang?"],
    ["hang?"],
    ["hang"],
  ]);
});

test("a client that outwaits a slow opening has not shown that it times out", () => {
  const seen = (outcome, durationMs) =>
    codes(
      driven("timeout.init_hang", {
        connect1: step(outcome, durationMs + 20, [
          {
            method: "initialize",
            durationMs,
            outcome: outcome === "error" ? "no_answer" : "result",
          },
        ]),
      }),
    );
  expect([seen("success", 4000), seen("error", 3000)]).toEqual([["hang?"], []]);
});

test("a client may refuse a coding that it did not offer, and may not wait out its timeout over it", () => {
  const row = answered(1, { faults: ["frame"] });
  const seen = (call1) => codes(driven("framing.compressed:zstd", { call1 }));
  expect([seen(throws("Not JSON", row)), seen(timesOut(row))]).toEqual([[], ["hang"]]);
});

test("a slow machine explains neither a quick hang-up, nor a question that is never answered", () => {
  const seen = (call1, facts) => codes(driven("elicitation.approval", { call1 }, { facts }));
  const dropped = (durationMs) => cut({ durationMs, cancelled: true });
  expect([
    seen(throws("Ended", dropped(30))),
    seen(timesOut(dropped(2990)), { questions: 1 }),
  ]).toEqual([["rejects_legal"], ["rejects_legal"]]);
  expect(seen(timesOut(dropped(2990)), { questions: 1, answers: 1 })).toEqual(["rejects_legal?"]);
});

test("a timeout in a storm of notifications is left open, and a quick failure is not", () => {
  const row = answered(1, { faults: ["inject"] });
  const seen = (call1) => codes(driven("stream.notification_storm", { call1 }));
  expect(seen(step("error", 15_005, [row], { error: "Timed out" }))).toEqual(["rejects_legal?"]);
  expect(seen(throws("Too many", row))).toEqual(["rejects_legal"]);
});

describe("loops", () => {
  const listens = (gapOf) => {
    let after = 0;
    return Array.from({ length: 16 }, (_, n) => {
      after += gapOf(n);
      return listening({ faults: ["cut"], after });
    });
  };

  test("reconnecting is a loop only with no backoff", () => {
    const seen = (gapOf) =>
      codes(
        driven(
          "listen.closes:at_once",
          { pause1: step("success", 2000, listens(gapOf)) },
          { facts: { peakListensPerSecond: 9 } },
        ),
      );
    expect([seen(() => 100), seen((n) => 2 ** n)]).toEqual([["loop"], []]);
  });

  test("a record of 20,000 tries is judged", () => {
    const tries = Array.from({ length: 20_000 }, (_, n) =>
      failed("http_error", { status: 503, after: n / 4, retry: n > 0 }),
    );
    const call1 = step("success", 6000, [...tries, answered(1, { after: 5500, retry: true })], {
      result: text(report(1)),
    });
    expect(codes(driven("http.html_error", { call1 }))).toEqual(["loop"]);
  });

  test("many clients that each open a stream, and many calls that are each retried, are none", () => {
    expect(
      codes(
        judged(
          "listen.closes:at_once",
          listens(() => 5),
        ),
      ),
    ).not.toContain("loop");
    const tries = (each) =>
      Array.from({ length: 60 }, (_, n) =>
        failed("http_error", { status: 503, after: n, retry: n % each > 0 }),
      );
    expect(codes(judged(undefined, tries(3)))).not.toContain("loop");
    expect(codes(judged(undefined, tries(30)))).toContain("loop");
  });
});

test("a slow connection is a wait for the listening stream only if it lasts a timeout, however late the server sees the hang-up", () => {
  const seen = (ms, durationMs) => {
    const rows = [{ method: "initialize" }, listening({ status: null, after: 100, durationMs })];
    return codes(driven("listen.silent", { connect1: step("success", ms, rows) }));
  };
  expect([seen(3120, 3000), seen(3120, 3272), seen(200, 300)]).toEqual([["hang"], ["hang"], []]);
});

test("a call that the plan makes inside a Retry-After is not the client's", () => {
  const limited = (row) => failed("http_error", { status: 429, ...row });
  const seen = (call1) =>
    codes(
      driven(
        undefined,
        { call1, call2: throws("429", limited()) },
        { facts: { honouredRetryAfter: false } },
      ),
    );
  expect(seen(throws("429", limited()))).toEqual(["ignored_wait?"]);
  expect(seen(throws("429", limited(), limited({ after: 30, retry: true })))).toEqual([
    "ignored_wait",
  ]);
});

test("a stream that is a gateway's, or whose end the server missed, is no leak", () => {
  const seen = (durationMs, run) =>
    codes(
      driven(
        "session.healthy",
        { connect1: step("success", 50, [{ method: "initialize" }, listening({ durationMs })]) },
        { run },
      ),
    );
  expect([seen(1700, { current: true }), seen(null)]).toEqual([["leak?"], ["leak?"]]);
});
