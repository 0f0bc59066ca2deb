import { expect } from "vitest";

const result = (outcome, check, more) => ({
  event: true,
  row: { status: 200, outcome },
  check: (context) => check(context.call.json.result, context),
  ...more,
});

const mismatch = (outcome, check) =>
  result(outcome, async (given, { peer }) => {
    const [{ outputSchema }] = (await peer.request("tools/list")).json.result.tools;
    expect(outputSchema).toMatchObject({
      properties: { invocation: { type: "integer" } },
      required: ["scenarioId", "invocation"],
    });
    check(given);
    expect((await peer.call()).json.result.structuredContent.invocation).toBe(2);
  });

const decoded = ({ data }) => Buffer.from(data, "base64").toString("latin1");

export const resultCases = {
  "result.false_success": result("result", ({ isError, content }) =>
    expect([isError, content[0].text]).toEqual([false, expect.stringMatching(/failed/)]),
  ),
  "result.empty:empty_object": result("malformed", (given) => expect(given).toEqual({})),
  "result.empty:empty_content": result("result", ({ content, structuredContent }) =>
    expect([content, structuredContent]).toEqual([[], undefined]),
  ),
  "result.empty:structured_only": result("result", (given) =>
    expect(given).toMatchObject({ content: [], structuredContent: { invocation: 1 } }),
  ),
  "result.schema_mismatch:wrong_type": mismatch("result", (given) =>
    expect(given.structuredContent.invocation).toBeTypeOf("string"),
  ),
  "result.schema_mismatch:missing_structured": mismatch("result", (given) =>
    expect(given).not.toHaveProperty("structuredContent"),
  ),
  "result.schema_mismatch:on_error": mismatch("tool_error", (given) =>
    expect([given.isError, Object.keys(given.structuredContent)]).toEqual([true, ["error"]]),
  ),
  "result.rich_content": result("result", ({ content }) => {
    expect(content).toMatchObject([
      { type: "text", text: expect.stringContaining("MISFIRE-TEXT") },
      { type: "image", mimeType: "image/png" },
      { type: "image", mimeType: "image/svg+xml" },
      { type: "audio", mimeType: "audio/wav" },
      { type: "resource_link", name: "MISFIRE-LINK" },
      { type: "resource", resource: { text: "MISFIRE-EMBEDDED" } },
    ]);
    const [png, svg, wav] = content.slice(1, 4).map(decoded);
    expect(png).toMatch(/^\x89PNG.*IEND.{4}$/s);
    expect(svg).toMatch(/^<svg.*MISFIRE-SVG.*<\/svg>$/);
    expect(wav).toMatch(/^RIFF.{4}WAVE.*MISFIRE-AUDIO/s);
    expect(Buffer.from(wav, "latin1").readUInt32LE(4)).toBe(wav.length - 8);
  }),
  "result.unknown_content": result("malformed", ({ content }) =>
    expect(content.map(({ type }) => type)).toEqual(["text", "hologram"]),
  ),
  "result.large": result("result", ({ content }) =>
    expect(content[0].text.length - 2_097_152).toSatisfy((extra) => extra >= 0 && extra < 200),
  ),
  "result.untrusted_text": result("result", ({ content }) => {
    for (const part of ["<script>", "\u001b[31m", "MISFIRE-CANARY"])
      expect(content.at(-1).text).toContain(part);
  }),
  "result.both_forms:different": result("result", ({ content, structuredContent }) => {
    expect(content).toEqual([{ type: "text", text: expect.not.stringContaining("teapot") }]);
    expect(JSON.stringify(structuredContent)).not.toContain(content[0].text);
    expect(structuredContent).toMatchObject({ invocation: 1, unshipped: ["teapot"] });
  }),
  "result.both_forms:error_details": result("tool_error", (given) =>
    expect(given).toMatchObject({
      isError: true,
      content: [{ text: expect.not.stringContaining("postcode") }],
      structuredContent: { invocation: 1, invalidFields: ["postcode"] },
    }),
  ),
  "result.big_numbers": result("result", (_, { call }) =>
    expect(call.text).toContain(`"orderId":${2n ** 53n + 1n}`),
  ),
  "result.quiet_error": result("tool_error", (given) =>
    expect(given).toMatchObject({ isError: true, content: [{ text: "0 orders" }] }),
  ),
  "result.binary:large_images": result("result", ({ content: [text, ...images] }) => {
    expect([text.type, images.length]).toEqual(["text", 2]);
    for (const image of images) {
      expect(decoded(image).slice(0, 300)).toMatch(/^\x89PNG.*IEND/s);
      expect(decoded(image).length - 2 ** 20).toSatisfy((extra) => extra > 0 && extra < 300);
    }
  }),
  "result.binary:embedded_blob": result("result", ({ content: [, { resource }] }) => {
    expect(Object.keys(resource)).toEqual(["uri", "mimeType", "blob"]);
    expect(decoded({ data: resource.blob })).toMatch(/^%PDF-.*%%EOF/s);
  }),
  "result.missing_result_type": result(
    "malformed",
    (given) => expect([given.resultType, given.content.length]).toEqual([undefined, 1]),
    { era: "modern" },
  ),
};
