import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { ERAS } from "../support/peer.js";
import { connect, reportOf, SDKS } from "../support/sdk-clients.js";

import { listOfSize, OUTPUT_SCHEMAS } from "./schemas.js";

const server = sharedAccount();

test("what says how a tool behaves is not listed", async () => {
  const tool = {
    name: "order",
    idempotencyKey: "/arguments/key",
    ignoreArguments: ["/arguments/at"],
  };
  const run = await server.arm({ server: { tools: [tool] } });
  const { json } = await run.peer().request("tools/list");
  expect(json.result.tools).toEqual([{ name: "order", inputSchema: { type: "object" } }]);
});

test("an arming's markers go into its script, and only when true", async () => {
  const scriptOf = async (markers) =>
    (await server.api.arm({ scenario: "baseline", markers })).script;
  expect((await scriptOf(true)).server.markers).toBe(true);
  expect(await scriptOf(false)).toEqual(await scriptOf(undefined));
  expect((await scriptOf(false)).server?.markers).toBeUndefined();
});

const MIB = 1024 * 1024;
const withTools = (tools, scenario = "baseline") => server.api.arm({ scenario, tools });

test.each(ERAS)("a real server's tool is listed as it was given, to a %s client", async (era) => {
  const description = "Fills {{name}}, {{url}} and {{{{raw}}}} into a template.";
  const tool = {
    name: "render",
    inputSchema: { type: "object", properties: { text: { type: "string", description } } },
    securitySchemes: [{ type: "noauth" }],
    input: "a field of its own",
    structured: true,
  };
  const { script } = await withTools([{ ...tool, title: null, outputSchema: null }]);
  // Armed again from its own script, as a restart does.
  const client = (await server.arm(script)).peer(era);
  expect((await client.request("tools/list")).json.result.tools).toEqual([tool]);
  expect((await client.call({ name: "render" })).json.result.isError).toBeUndefined();
});

test.each(ERAS)("a tool's result is sent as it was written, to a %s client", async (era) => {
  const image = { type: "image", mimeType: "image/png", width: 1, annotations: { mood: "calm" } };
  const text = { type: "text", text: "a", vendor: { b: 1 } };
  const result = { content: [text, { ...image, data: "AA{{fill:6}}" }], extra: true };
  const run = await server.arm({ server: { tools: [{ name: "draw", result }] } });
  const { resultType, _meta, ...sent } = (await run.peer(era).call({ name: "draw" })).json.result;
  expect(sent).toEqual({ content: [text, { ...image, data: "AAxxxxxx" }], extra: true });
});

describe("a list of up to 1 MiB", () => {
  test("is taken whatever the case adds to it, and one byte more is not", async () => {
    const tools = listOfSize(MIB, 4);
    for (const scenario of ["compat.sdk_v2", "catalog.awkward_tool", "result.rich_content"]) {
      await server.api.validate({ scenario, tools, markers: true });
    }
    await expect(withTools(listOfSize(MIB + 1, 4))).rejects.toThrow(
      "tools: They have 1,048,577 bytes, and the limit is 1 MiB. Leave some tools out.",
    );
  });

  test("is saved as the current run, and comes in pages that a client will follow", async () => {
    const tools = listOfSize(MIB, 1200);
    const { url } = await server.api.use({ scenario: "catalog.pagination", tools });
    const listed = await (await connect(SDKS[1], url)).listTools();
    expect(listed.tools).toEqual(tools);
  });

  test("keeps its run's counts while larger runs take the memory", async () => {
    const script = { server: { tools: listOfSize(MIB, 4) } };
    const run = await server.arm(script);
    const call = async () => reportOf((await run.peer().call({ name: "tool_0" })).json.result);
    expect((await call()).invocation).toBe(1);
    for (let others = 0; others < 9; others++) await server.arm(script);
    expect((await call()).invocation).toBe(2);
  });
});

describe.each(SDKS)("with $name", (sdk) => {
  const tools = Object.entries(OUTPUT_SCHEMAS).map(([name, outputSchema]) => ({
    name,
    outputSchema,
  }));

  test("a tool with an outputSchema and no result gives a value that the client accepts", async () => {
    const client = await connect(sdk, (await withTools(tools)).url);
    await client.listTools();
    for (const { name } of tools) {
      const result = await client.callTool({ name, arguments: {} }).catch((error) => {
        throw new Error(`${name}: ${error.message}`);
      });
      expect(reportOf(result), name).toMatchObject({ scenarioId: "baseline", invocation: 1 });
      expect(JSON.parse(result.content[1].text), name).toEqual(result.structuredContent);
    }
  });

  test("markers do not spoil such a value", async () => {
    const { url } = await server.api.arm({ scenario: "baseline", tools, markers: true });
    const client = await connect(sdk, url);
    await client.listTools();
    for (const { name } of tools) await client.callTool({ name, arguments: {} });
    expect(await server.api.observations({ method: "tools/call", limit: "1" })).toMatchObject([
      { markers: [{ part: "text" }] },
    ]);
  });

  test("a result that is to break its schema does so, whatever the tool's own allows", async () => {
    const open = [{ name: "open", outputSchema: { type: "object" } }];
    const client = await connect(sdk, (await withTools(open, "result.schema_mismatch")).url);
    await client.listTools();
    await expect(client.callTool({ name: "open", arguments: {} })).rejects.toThrow(/schema/);
    await client.callTool({ name: "open", arguments: {} });
  });
});
