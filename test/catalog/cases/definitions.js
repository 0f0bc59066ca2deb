import { expect } from "vitest";
import { TOOL } from "../../support/peer.js";

/** `check` is given the tools beside the healthy one. */
const beside = (check) => ({
  async check(context) {
    const [sound, ...odd] = (await context.peer.request("tools/list")).json.result.tools;
    expect(sound).toMatchObject({ name: TOOL, inputSchema: { type: "object" } });
    await check(odd, context);
  },
});

const listsAs = (...tools) => beside((odd) => expect(odd).toMatchObject(tools));
const giving = (properties) => ({ outputSchema: { properties } });

export const definitionCases = {
  "fields.optional:tool": listsAs({
    title: expect.any(String),
    outputSchema: { type: "object" },
    annotations: { readOnlyHint: true, destructiveHint: false },
    icons: [{ mimeType: "image/png" }],
    _meta: { "com.example/view": {} },
  }),
  "fields.optional:result": {
    check: async ({ peer }) =>
      expect((await peer.call()).json.result).toMatchObject({
        _meta: { "com.example/trace": {} },
        content: [
          { annotations: { priority: 0.25 }, _meta: {} },
          { type: "resource_link", size: 4096 },
          { resource: { mimeType: "text/x-python" } },
        ],
      }),
  },
  "fields.optional:error": {
    check: async ({ peer }) =>
      expect((await peer.call()).json.error).toMatchObject({
        code: 4711,
        data: { comeBackInSeconds: 7 },
      }),
  },
  "catalog.awkward_tool:odd_characters": listsAs({ name: "files/read: größe (v2)" }),
  "catalog.awkward_tool:loose_types": beside(([{ inputSchema }]) => {
    const { steps, note, anything } = inputSchema.properties;
    expect([steps, note.type, anything]).toEqual([{ type: "array" }, ["string", "null"], {}]);
  }),
  "catalog.odd_definition:sparse": beside((odd) => {
    expect(odd.map(({ description }) => description)).toEqual([undefined, "", "An odd tool."]);
    expect(odd[2].icons).toEqual([]);
  }),
  "catalog.odd_definition:ornate": listsAs(
    { description: expect.stringMatching(/\r\n.*😀 x{20000}$/) },
    { "x-vendor": { tier: 2 }, annotations: { "x-cost": 0.5 } },
    { icons: [{ sizes: ["any"] }] },
    { _meta: { "com.example/none": null } },
  ),
  "catalog.odd_definition:output_refs": beside(async ([{ name, outputSchema }], { peer }) => {
    expect(outputSchema.$defs.node.properties.children.items).toEqual({ $ref: "#/$defs/node" });
    const { structuredContent } = (await peer.call({ name })).json.result;
    expect(Object.keys(structuredContent)).toEqual(["tree", "owner"]);
  }),
  "catalog.odd_definition:output_keywords": listsAs(
    { outputSchema: { $schema: expect.stringContaining("draft-07") } },
    giving({ count: { format: "uint64" } }),
    giving({ name: { pattern: expect.stringContaining("(?!") } }),
    { outputSchema: { $id: "urn:example:output" } },
    { outputSchema: { $id: "urn:example:output" } },
  ),
  "catalog.odd_definition:output_array": listsAs({ outputSchema: { type: "array" } }),
  "catalog.odd_definition:output_invalid": listsAs(
    giving({ user: { $ref: "#/$defs/missing" } }),
    giving({ name: { pattern: "(?P<name" } }),
    giving({ count: { type: "int" } }),
  ),
  "catalog.odd_definition:nulls": listsAs({ title: null, description: null, outputSchema: null }),
  "catalog.odd_definition:wrong_types": listsAs(
    { description: { en: "A tool" } },
    { annotations: { readOnlyHint: "true" } },
    { icons: [{ sizes: "48x48" }] },
    { _meta: [] },
  ),
  "catalog.odd_definition:incomplete": beside((odd) =>
    expect(odd.map(Object.keys)).toEqual([
      ["name", "description"],
      ["description", "inputSchema"],
    ]),
  ),
  "stream.reissue": {
    ...beside(async ([{ name, annotations }], { peer }) => {
      expect(annotations).toEqual({ readOnlyHint: true, idempotentHint: true });
      expect(await peer.call({ name })).toMatchObject({ status: 200, messages: [] });
      expect((await peer.call({ name })).json).toHaveProperty("result");
    }),
    era: "modern",
  },
};
