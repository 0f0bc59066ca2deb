import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { peer } from "../support/peer.js";

const server = sharedAccount();

async function marked(arming, params) {
  const { id, url } = await server.api.arm({ markers: true, ...arming });
  const call = await peer(url).call(params);
  const [{ markers }] = await server.api.record(id);
  return { call, result: call.json.result, markers, words: markers.map(({ word }) => word) };
}

test("each kind of block has a word of its own, and stays what it was", async () => {
  const scenario = "result.rich_content";
  const plain = (await (await server.arm(scenario)).peer().call()).json.result.content;
  const { result, markers, words } = await marked({ scenario });
  expect(markers.map(({ part }) => part)).toEqual(plain.map(({ type }) => type));
  expect(new Set(words).size).toBe(plain.length);
  for (const [index, block] of result.content.entries()) {
    expect(JSON.stringify(block)).toContain(words[index]);
    if (!block.data) continue;
    const [before, after] = [plain[index], block].map(({ data }) => atob(data));
    expect(after.startsWith(before)).toBe(true);
    if (block.mimeType.includes("svg")) expect(after).toMatch(/<\/svg> +<!-- \w{12}-->$/);
  }
});

test("a report stays JSON, with its marker after any padding", async () => {
  const { call, words } = await marked({ scenario: "result.large", params: { bytes: 1000 } });
  expect(Object.entries(call.report).at(-1)).toEqual(["marker", words[0]]);
});

test("structured content and its text copy stay equal", async () => {
  const { call, result, markers } = await marked({ script: { server: { structured: true } } });
  expect(call.report).toEqual(result.structuredContent);
  const word = result.structuredContent.marker;
  expect(markers).toEqual([
    { part: "text", word },
    { part: "structured", word },
  ]);
});

test("structured content under a tool's own schema is left to fit it", async () => {
  const outputSchema = {
    type: "object",
    properties: { body: { type: "string" } },
    required: ["body"],
    additionalProperties: false,
  };
  const tools = [{ name: "read", outputSchema }];
  const { result, markers } = await marked({ scenario: "baseline", tools }, { name: "read" });
  expect(Object.keys(result.structuredContent)).toEqual(["body"]);
  expect(markers).toMatchObject([{ part: "text" }]);
});

test("an error's text has one, and so have both copies of a repeated response", async () => {
  const error = await marked({ scenario: "errors.jsonrpc_error" });
  expect(error.call.json.error.message).toBe(`Invalid params ${error.words[0]}`);
  const twice = await marked({ scenario: "errors.malformed_payload:duplicate_response" });
  expect(twice.call.text.split(twice.words[0])).toHaveLength(3);
});
