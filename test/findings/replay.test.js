// Recordings of published clients and agents, judged again. released.json has the cases that the
// judge of 404c746 did not call clean, by verdict. Every verdict that differs needs its reason here.
import { expect, test } from "vitest";
import RELEASED from "./corpus/released.json" with { type: "json" };
import { CLIENTS, replay, verdictOf } from "./corpus/replay.js";

/** The reason, a pattern for "CLIENT CASE", and the verdict now. */
const DIFFERENCES = [
  [
    "It passes on a result that lacks its structured content, which was not checked before",
    /^ai-sdk result.schema_mismatch:missing_structured/,
    "unchecked_output",
  ],
  [
    "It offers the tools of a repeated page twice, which was not checked before",
    /catalog.pagination:duplicate_page/,
    "offers_tool_twice",
  ],
  [
    "It does not cancel at its timeout, which was not checked before",
    /^python-mcp timeout.(uncooperative_hang|late_response)/,
    "abandons_request",
  ],
  [
    "It signs in for each request, and sign-ins were not counted before",
    /^(python-mcp|fastmcp) oauth.token_response:zero_expiry/,
    "needless_sign_in",
  ],
  [
    "The driver follows the pages, so they show nothing of the library",
    /^(sdk-1|python-mcp) catalog.pagination/,
    "unjudged",
  ],
  ["The driver follows the task", /^sdk-\S+ tasks.lifecycle:(fails|forgotten|endless)/, "unjudged"],
  [
    "A missing iss has the cause of a wrong one",
    /bad_callback:missing_iss/,
    "trusts_a_callback_from_another_issuer",
  ],
  [
    "Leaving out one tool cannot fix a parser's limit on depth",
    /awkward_tool:(deep_nesting|very_deep)/,
    "loses_tools_to_deep_nesting",
  ],
  [
    "It may refuse the coding, but it waits out its timeout",
    /^(python-mcp|fastmcp) framing.compressed:zstd/,
    "waits_after_failure",
  ],
  [
    "With nowhere to sign in, a 401 is a plain failure",
    /^codex http.denied:null_id_401/,
    "waits_after_failure",
  ],
  [
    "It waits out its timeout after the 404, and no stall was measured",
    /^openai-agents stream.resume:not_found/,
    "waits_after_failure",
  ],
  ["Its timeout ends the rounds, so no bound was seen", /^langchain ask.endless/, "unjudged"],
  ["The answer came in time in this recording", /^openai-agents framing.slow_drip/, "clean"],
  [
    "It still sends nothing 70 s after the limit has passed",
    /^fastmcp http.rate_limited/,
    "dead_after_fault",
  ],
  [
    "It sends no DELETE, which was not expected before",
    /^langchain session.healthy/,
    "leaves_session",
  ],
  [
    "It sends its calls one at a time, so none overlap",
    /^codex concurrency.calls:(out_of_order|one_fails)/,
    "unreached",
  ],
  ["It outwaits the slow opening, which shows no timeout", /^codex timeout.init_hang/, "unjudged"],
  [
    "It reads one page, and a finding in every case hid that it never met these",
    /^gemini catalog.pagination/,
    "unreached",
  ],
  [
    "A model cannot see a wait while connecting, or ask for a list again",
    /^gemini (listen.silent|http.list_fails)/,
    "unjudged",
  ],
];

/** Gemini CLI leaves a header out of every request, which is now reported only from the control. */
const withoutCommon = (verdict, id) =>
  id === "baseline"
    ? verdict
    : verdict.replace("missing_version_header", "").trim().replace("  ", " ") || "clean";

const releasedVerdict = (client, id) =>
  Object.entries(RELEASED[client]).find(([, ids]) => ids.split(" ").includes(id))?.[0] ?? "clean";

const changed = CLIENTS.flatMap((client) =>
  [...replay(client)]
    .map(([id, judgement]) => ({
      name: `${client} ${id}`,
      was: withoutCommon(releasedVerdict(client, id), id),
      now: verdictOf(judgement),
    }))
    .filter(({ name, was, now }) => was !== now && !name.endsWith(" listen.healthy")),
);

const explains = ([, pattern, verdict], { name, now }) => pattern.test(name) && verdict === now;

test("each verdict is as it was, or its difference is explained", () => {
  expect(CLIENTS).toEqual(Object.keys(RELEASED));
  expect(changed.filter((change) => !DIFFERENCES.some((it) => explains(it, change)))).toEqual([]);
});

test.each(DIFFERENCES)("%s", (...difference) => {
  expect(changed.some((change) => explains(difference, change))).toBe(true);
});
