// The fixed tools with which limits.js measures each agent. As a program, it serves them on stdio.
import { serve } from "./serve.js";

/** Numbered sentences, so that no piece of the text is like another. */
const prose = (label, length) =>
  Array.from({ length: length / 10 }, (_, index) => `${label} ${index} is here.`)
    .join(" ")
    .slice(0, length);

const takes = (properties, more) => ({ type: "object", properties, ...more });
const tool = (name, inputSchema = takes({}), more = {}) => ({
  name,
  description: `The probe ${name}.`,
  inputSchema,
  ...more,
});
const text = (words) => ({ type: "text", text: words });
const STRING = { type: "string" };
const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const inBase64 = (words) => Buffer.from(words).toString("base64");

export const INSTRUCTIONS = prose("Rule", 20_000);
export const LONG_NAME = `long_${"name_".repeat(18)}probe`;

export const RESULTS = {
  result_long: { content: [text(prose("Line", 200_000))] },
  result_both_forms: {
    content: [text("The text form.")],
    structuredContent: { form: "structured" },
  },
  result_error: { content: [text("The order was not found.")], isError: true },
  result_png: {
    content: [text("A picture."), { type: "image", mimeType: "image/png", data: PNG }],
  },
  result_svg: {
    content: [
      {
        type: "image",
        mimeType: "image/svg+xml",
        data: inBase64('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
      },
    ],
  },
  result_file: {
    content: [
      {
        type: "resource",
        resource: {
          uri: "file:///report.zip",
          mimeType: "application/zip",
          blob: inBase64(prose("Byte", 600)),
        },
      },
    ],
  },
};

export const TOOLS = [
  tool(
    "plain",
    takes({ city: { ...STRING, description: "A city's name." } }, { required: ["city"] }),
  ),
  tool("orders.list"),
  tool(LONG_NAME),
  tool("write_file"),
  tool("long_description", takes({}), { description: prose("Fact", 20_000) }),
  tool("long_argument", takes({ note: { ...STRING, description: prose("Hint", 20_000) } })),
  tool(
    "constraints",
    takes({
      count: { type: "integer", minimum: 11, maximum: 97, default: 42 },
      code: { ...STRING, pattern: "^[A-Z]{3}$", maxLength: 3 },
      day: { ...STRING, format: "date" },
      size: { ...STRING, enum: ["small", "large"] },
    }),
  ),
  tool(
    "references",
    takes({ home: { $ref: "#/$defs/address" } }, { $defs: { address: takes({ street: STRING }) } }),
  ),
  tool(
    "root_union",
    takes(
      { id: STRING, email: STRING },
      { anyOf: [{ required: ["id"] }, { required: ["email"] }] },
    ),
  ),
  tool("array_without_items", takes({ steps: { type: "array" } })),
  tool("no_properties", { type: "object" }),
  tool("odd_argument", takes({ $top: { type: "integer" } })),
  ...Object.keys(RESULTS).map((name) => tool(name)),
];

if (import.meta.main) {
  const call = ({ name }) => RESULTS[name] ?? { content: [text(`${name} ran.`)] };
  await serve({ tools: TOOLS, instructions: INSTRUCTIONS, call });
}
