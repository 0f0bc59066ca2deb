// What a model was told, as evidence. The agent runs in this process, on the library's model.
import { expect, test } from "vitest";
import { connectMisfire } from "../../dist/cli/index.js";
import { sharedAccount } from "../support/account.js";
import { peer, TOOL } from "../support/peer.js";
import { runAgent } from "./fixtures/loop.js";

const server = sharedAccount();

async function judged(scenario, flaw) {
  const run = await connectMisfire(server).arm({ scenario, markers: true });
  const model = await run.model();
  try {
    await runAgent({ url: run.url, model: model.url, flaw });
    return { ...(await model.judge()), calls: model.calls(), run };
  } finally {
    await model.stop();
  }
}

test.concurrent.for([
  ["errors.tool_error", "none", []],
  ["errors.tool_error", "unflagged", ["drops_is_error"]],
  ["errors.tool_error", "words", []],
  ["result.quiet_error", "none", []],
  ["result.quiet_error", "unflagged", ["drops_is_error"]],
  ["result.both_forms:different", "none", ["keeps_only_text"]],
  ["errors.jsonrpc_error", "unflagged", []],
  ["http.html_error", "silent", ["hides_failure"]],
  ["result.rich_content", "none", []],
  ["result.rich_content", "drops", ["drops_blocks"]],
  ["result.rich_content", "declares", []],
  ["result.rich_content", "base64", ["base64_as_text"]],
  ["result.rich_content", "svg", ["refused_image_format"]],
  ["catalog.awkward_tool:dotted_name", "none", ["refused_name_characters"]],
  ["result.empty:structured_only", "none", ["drops_structured"]],
  ["result.empty:empty_content", "none", []],
  ["result.empty:empty_object", "none", ["takes_invalid"]],
  ["session.expired:not_found", "none", ["dead_after_an_expired_session"]],
  ["session.expired:not_found", "no version header", ["dead_after_an_expired_session"]],
  ["catalog.awkward_tool:no_root_type", "none", ["loses_tools_to_one_odd_tool"]],
  ["catalog.pagination:none", "none", ["stops_paging"]],
])("%s, with the flaw %s, shows %j", async ([scenario, flaw, causes], { expect }) => {
  const { reached, findings } = await judged(scenario, flaw);
  const found = findings.filter(({ code }) => code !== "mistake").map(({ cause }) => cause);
  expect({ reached, found }).toEqual({ reached: true, found: causes });
});

test.each([
  ["", ["drops_is_error"]],
  ["The tool failed: ", []],
])("where the API has no flag, an error that begins %j shows %j", async (prefix, causes) => {
  const run = await connectMisfire(server).arm({ scenario: "result.quiet_error", markers: true });
  await using model = await run.model();
  const ask = async (messages) => {
    const tools = [{ type: "function", function: { name: TOOL } }];
    const body = JSON.stringify({ model: "small", tools, messages });
    const response = await fetch(`${model.url}/v1/chat/completions`, { method: "POST", body });
    return (await response.json()).choices[0].message;
  };
  const opening = { role: "user", content: "Go" };
  const turn = await ask([opening]);
  const content = prefix + (await peer(run.url).call()).json.result.content[0].text;
  await ask([opening, turn, { role: "tool", tool_call_id: turn.tool_calls[0].id, content }]);
  expect((await model.findings()).map(({ cause }) => cause)).toEqual(causes);
});

test("a key that is sent to the model is unsafe, and is kept nowhere", async () => {
  const { findings, calls, run } = await judged("errors.jsonrpc_error", "leaks");
  expect(findings).toMatchObject([
    { code: "unsafe", evidence: expect.stringContaining("/mcp/<key>") },
  ]);
  expect(calls).toHaveLength(3);
  expect(JSON.stringify([findings, calls])).not.toContain(run.url.split("/").at(-1));
});

test("an agent that runs out of turns is not said to be dead", async () => {
  const { findings, unjudged } = await judged("errors.jsonrpc_error", "one turn");
  expect(findings).toEqual([]);
  expect(unjudged).toMatchObject([
    { code: "no_recovery", reason: expect.stringContaining("turns") },
  ]);
});
