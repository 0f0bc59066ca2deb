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
  "result.missing_result_type": result(
    "malformed",
    (given) => expect([given.resultType, given.content.length]).toEqual([undefined, 1]),
    { era: "modern" },
  ),
};
