// Recordings of real clients, on which a verdict or a text was once wrong.
// corpus/record.js makes them.
import { expect, test } from "vitest";
import { replay, verdictOf } from "./corpus/replay.js";

/** What is right, the recording and its case, the verdict, and what the report must say. */
const AUDITED = [
  [
    "paging that only a timeout ends is not clean",
    ["go-slow", "catalog.pagination:cursor_loop"],
    ["unjudged", "The time ran out after 14 repeats"],
  ],
  [
    "a driver's own deadline says nothing of its library",
    ["go", "elicitation.slow_person"],
    ["unjudged", "puts a deadline on each call itself"],
  ],
  [
    "nor does a driver's own paging",
    ["python", "catalog.pagination:cursor_loop"],
    ["unjudged", "follows pages itself"],
  ],
  [
    "a runtime that is still loading has not failed to connect",
    ["java-slow", "errors.lasting:bad_gateway"],
    ["unreached", "timed out before it met the fault"],
  ],
  [
    "a client may stop at a list of legacy revisions",
    ["mcp-go", "version.renegotiate:unsupported"],
    ["unjudged", "which is optional"],
  ],
  [
    "a probe that is still open may yet fall back",
    ["rust.stdio", "stdio.silent_probe"],
    ["unjudged", "still waiting for server/discover"],
  ],
  [
    "nothing is posted on stdio",
    ["rust.stdio", "stdio.noise:json_log"],
    [
      "posted_response",
      "sent a JSON-RPC response, which its revision does not have, in 1 request.",
    ],
  ],
  [
    "an error in a task group is quoted down to its cause",
    ["python", "errors.connection_close"],
    ["dies", "Server disconnected without sending a response"],
  ],
  [
    "a client that is still connecting has nothing to close",
    ["go-opening", "listen.silent"],
    ["loses_tools_to_a_silent_listening_stream", "Connecting had not ended"],
  ],
  [
    "a second sign-in after a refusal is told as that",
    ["go-opening", "oauth.bad_callback:access_denied"],
    ["needless_sign_in", "called for at most 1"],
  ],
  [
    "an agent's timeout for a call is not its timeout for listing",
    ["codex", "timeout.slow_list"],
    ["unjudged", "may have a longer timeout for starting"],
  ],
  ...["errors.non_compliant_envelope", "http.list_fails", "http.flaky"].map((id) => [
    `an error that lacks its status is found in ${id}`,
    ["python", id],
    ["drops_status", "lacks the status"],
  ]),
];

test.for(AUDITED)("%s", ([, [client, id], [verdict, words]]) => {
  const judgement = replay(`audited/${client}`).get(id);
  const { findings, unjudged, reason } = judgement;
  const said = [reason, ...findings.map((it) => it.evidence), ...unjudged.map((it) => it.reason)];
  expect(verdictOf(judgement)).toBe(verdict);
  expect(said.join(" ")).toContain(words);
});
