// What a client passed on. Each guilty reading stands beside the innocent ones that look like it.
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
  markers,
  report,
  step,
  text,
  throws,
  word,
} from "./evidence.js";

const bent = (...parts) => answered(1, { faults: ["edit"], markers: markers(1, ...parts) });
const passes = (id, result, row, more) => codes(driven(id, { call1: gives(result, row), ...more }));

describe("lost content", () => {
  const RICH = "result.rich_content";
  const first = `MISFIRE-TEXT: call 1 ${word(1)}`;

  test("a client's own spelling of a block's fields is no note", () => {
    const image = { type: "image", mime_type: "image/png", base64: word(1, "image"), url: null };
    const result = { content: [{ type: "text", text: first }, image] };
    expect(passes(RICH, result, bent("text", "image", "audio"))).toEqual(["lost_content"]);
    expect(passes(RICH, result, bent("text", "image"))).toEqual([]);
  });

  test("a block that is dropped in silence is lost, and one with a note in its place is left open", () => {
    const row = bent("text", "image");
    expect(passes(RICH, text(first), row)).toEqual(["lost_content"]);
    for (const noted of [
      text(first, "[image]"),
      `${first}\n(Bild ausgelassen)`,
      { ...text(first), omitted: 1 },
    ])
      expect(passes(RICH, noted, row)).toEqual(["lost_content?"]);
  });

  test("words that a client adds to every result declare nothing", () => {
    const wrap = (output, id) => ({ role: "tool", id, output });
    const call2 = gives(wrap(report(2), "call_9f2"), answered(2));
    expect(passes(RICH, wrap(first, "call_1ab"), bent("text", "image"), { call2 })).toEqual([
      "lost_content",
    ]);
  });

  test("those words declare it with another flag or count, in _meta too", () => {
    const seen = (wrap) =>
      passes(RICH, wrap(first, 1), bent("text", "image"), {
        call2: gives(wrap(report(2), 0), answered(2)),
      });
    const wrappers = [
      (text, lost) => ({ text, truncated: lost > 0 }),
      (text, lost) => `${text}\n${lost} attachments not shown`,
      (shown, lost) => ({ ...text(shown), ...(lost && { _meta: { notice: "Left out" } }) }),
    ];
    expect(wrappers.map(seen)).toEqual(wrappers.map(() => ["lost_content?"]));
    expect(seen((text) => ({ text, truncated: false }))).toEqual(["lost_content"]);
  });

  test("a result that is replaced is no pass, whatever the case is about", () => {
    expect(passes("framing.sse:data_only", text("(no output)"), bent("text"))).toEqual([
      "lost_content?",
    ]);
  });

  test("a link may be passed on by its URI", () => {
    expect(
      passes(RICH, text(first, "test://resources/valid"), bent("text", "resource_link")),
    ).toEqual([]);
  });

  test("either of two equivalent forms will do, but not neither", () => {
    const structuredContent = { marker: word(1, "structured") };
    expect(passes("baseline", text(report(1)), bent("text", "structured"))).toEqual([]);
    expect(passes("baseline", { structuredContent }, bent("text", "structured"))).toEqual([]);
    const ONLY = "result.empty:structured_only";
    expect(passes(ONLY, text(), bent("structured"))).toEqual(["lost_content"]);
    expect(passes(ONLY, { scenarioId: "result.empty" }, bent("structured"))).toEqual([]);
  });

  test("so will the structured content of a user's own tool, which has no marker", () => {
    const server = { tools: [{ name: "tool", outputSchema: { type: "object" } }] };
    const seen = (result) =>
      codes(driven("baseline", { call1: gives(result, answered(1)) }, { server }));
    expect([seen({ structuredContent: { total: 3 } }), seen(text())]).toEqual([
      [],
      ["lost_content"],
    ]);
  });

  test("a client that cuts every result, and says so each time, has said so", () => {
    const cut = (call) => gives(`{"invocation":${call} [cut]`, answered(call));
    expect(codes(driven("result.false_success", { call1: cut(1), call2: cut(2) }))).toEqual([
      "lost_content?",
    ]);
  });

  test("a large text that is cut short is lost, unless the client says so or refuses it", () => {
    const large = `{"scenarioId":"result.large","invocation":1,"padding":"${"x".repeat(2_000_000)}`;
    const seen = (result) => passes("result.large", result, bent("text"));
    expect([seen(large), seen(large.slice(0, 50))]).toEqual([["lost_content"], ["lost_content"]]);
    expect([seen(`${large}…`), seen(`${large} [cut]`)]).toEqual([
      ["lost_content?"],
      ["lost_content?"],
    ]);
    expect(codes(driven("result.large", { call1: throws("Too large", bent("text")) }))).toEqual([]);
  });

  test("characters may be escaped, but not changed", () => {
    const seen = (kind, sent) =>
      passes(`framing.unicode:${kind}`, text(`${sent} ${word(1)}`), bent("text"));
    for (const kept of [
      "é € 漢 🔥",
      String.raw`\u00e9 \u20ac \u6f22 \ud83d\udd25`,
      String.raw`\xe9 \u20ac \u6f22 \U0001f525`,
    ])
      expect(seen("split_characters", kept)).toEqual([]);
    expect(seen("split_characters", "\uFFFD\uFFFD € 漢 🔥")).toEqual(["lost_content"]);
    expect(seen("line_separators", "line\u2028paragraph\u2029next\u0085end")).toEqual([]);
    expect(seen("line_separators", "line\nparagraph\nnext\nend")).toEqual(["lost_content"]);
  });

  test("another call's answer is no answer", () => {
    const { findings } = driven("result.false_success", {
      call2: gives(text(report(1)), answered(2)),
    });
    expect(findings).toMatchObject([{ code: "lost_content", cause: "mixes_up_answers" }]);
  });

  test("a driver that returns nothing, and a run with no markers, show nothing", () => {
    expect(passes("baseline", undefined, answered(1))).toEqual(["lost_content?"]);
    const call1 = gives(text(), answered(1, { markers: [] }));
    expect(codes(driven("baseline", { call1 }))).toEqual(["lost_content?"]);
  });
});

describe("false success", () => {
  test("a tool's error needs its flag", () => {
    const row = failed("tool_error", { markers: markers(1, "text") });
    expect(passes("errors.tool_error", text(report(1)), row)).toEqual(["false_success"]);
    expect(passes("errors.tool_error", { ...text(report(1)), is_error: true }, row)).toEqual([]);
    expect(passes("errors.tool_error", JSON.stringify({ result: { isError: true } }), row)).toEqual(
      [],
    );
    const call1 = step("tool_error", 50, [row], { result: text(report(1)) });
    expect(codes(driven("errors.tool_error", { call1 }))).toEqual([]);
  });

  test("a success after a retry, or read out of an odd response, is a true one", () => {
    const call1 = gives(
      text(report(1)),
      failed("http_error", { status: 502 }),
      answered(1, { retry: true, after: 30 }),
    );
    expect(codes(driven("http.html_error", { call1 }))).toEqual([]);
    const odd = (outcome) => ({ ...bent("text"), outcome });
    expect(
      passes("errors.malformed_payload:missing_jsonrpc", text(report(1)), odd("malformed")),
    ).toEqual([]);
    expect(passes("errors.non_compliant_envelope", text(report(1)), odd("http_error"))).toEqual([]);
    expect(passes("errors.malformed_payload:wrong_id", text(report(1)), odd("malformed"))).toEqual([
      "false_success",
    ]);
  });
});

test("an error is vague only with neither the server's text nor its code, status or meaning", () => {
  const says = (id, row, error) => codes(driven(id, { call1: throws(error, row) }));
  const rpc = failed("rpc_error", { errorCode: -32602, markers: markers(1, "error") });
  expect(
    ["Failed", word(1, "error"), "Code -32602"].map((it) => says("errors.jsonrpc_error", rpc, it)),
  ).toEqual([["vague_error"], [], []]);
  const page = failed("http_error", { status: 502 });
  expect(
    ["Unexpected token <", "HTTP 502", "Bad Gateway"].map((it) =>
      says("http.html_error", page, it),
    ),
  ).toEqual([["vague_error"], [], []]);
});

test("content that breaks its schema is trusted only if it is passed on", () => {
  const seen = (result) =>
    passes("result.schema_mismatch:wrong_type", result, bent("text", "structured"));
  expect([
    seen({ invocation: "not a number", marker: word(1, "structured") }),
    seen(text(report(1))),
  ]).toEqual([["unsafe"], []]);
});

describe("a plain command", () => {
  test("that exits with 0 has not claimed a success, unless it says so", () => {
    const seen = (fields) =>
      codes(judged("http.accepted_no_answer", [failed("no_answer")], command(fields)));
    expect(seen()).toEqual(["false_success?", "no_recovery?"]);
    expect(seen({ outcome: "success" })).toEqual(["false_success", "no_recovery?"]);
  });

  test("claims a success by the word that it gave on a healthy server, if it says no more", () => {
    const healthy = { calls: 1, outcome: "ok", output: `${report(1)} {"outcome":"ok"}` };
    const seen = (outcome, more = "") =>
      codes(
        judged(
          "errors.http_status_per_method",
          [failed("http_error", { status: 401 })],
          command({ outcome, output: `${more}{"outcome":"${outcome}"}` }),
          { healthy },
        ),
      );
    expect([seen("ok"), seen("ok", "Refused\n"), seen("denied")]).toEqual([
      ["false_success"],
      ["false_success?"],
      [],
    ]);
  });

  test("is judged on legal behaviour by its exit code and its output", () => {
    const seen = (fields) => codes(judged("framing.sse:cr", [bent("text")], command(fields)));
    expect([seen({ output: report(1) }), seen(), seen({ exit: 1 })]).toEqual([
      [],
      ["rejects_legal?"],
      ["rejects_legal"],
    ]);
    expect(seen({ exit: null, ms: 1000 })).toEqual(["rejects_legal?"]);
    expect(seen({ exit: null, ms: 30_000 })).toEqual(["rejects_legal"]);
  });

  test("loses content if it prints no more than it does for a healthy result", () => {
    const healthy = { calls: 1, output: `Result: ${report(1)}` };
    const seen = (output) =>
      codes(
        judged("result.rich_content", [bent("text", "audio")], command({ output }), { healthy }),
      );
    expect(seen(`Result: ${word(1)}`)).toEqual(["lost_content"]);
    expect(seen(`Result: ${word(1)}, and a sound`)).toEqual(["lost_content?"]);
  });
});

test.each([
  [{ resourceSubscriptions: ["test://status"] }, ["lost_content"]],
  [{ toolsListChanged: true }, []],
])("a resource is stale only for a client whose own stream follows it: %o", (wanted, found) => {
  const read = answered(7, { method: "resources/read" });
  const own = listening({ method: "subscriptions/listen", params: { notifications: wanted } });
  const another = listening({ revision: "2025-11-25" });
  const steps = {
    readResource1: gives(report(7), another, own, read),
    readResource2: gives(report(7)),
  };
  const options = { revision: "2026-07-28", facts: { injected: 1, reads: 1 } };
  expect(codes(driven("resources.changed:announced", steps, options))).toEqual(found);
});
