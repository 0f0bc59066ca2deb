import { clauses } from "../core/clauses.ts";
import type { Tool } from "../worker/script/setup.ts";
import { listed, scenario, stdioLacks } from "./define.ts";
import { KEEPS_THE_REST } from "./expect.ts";

export const mirrored = (header: string, type = "string") => ({ type, "x-mcp-header": header });

const tool = (name: string, properties: Record<string, unknown>): Tool => ({
  name,
  description: "Its arguments go in headers too.",
  inputSchema: { type: "object", properties },
});

const ENCODED = tool("mirror_arguments", {
  city: mirrored("City"),
  padded: mirrored("Padded"),
  lines: mirrored("Lines"),
  lookalike: mirrored("Lookalike"),
  count: mirrored("Count", "integer"),
  urgent: mirrored("Urgent", "boolean"),
  absent: mirrored("Absent"),
  route: { type: "object", properties: { zone: mirrored("Zone") } },
});

const AWKWARD_VALUES = {
  city: "Zürich 漢",
  padded: " a ",
  lines: "a\r\nb",
  lookalike: "=?base64?YQ==?=",
  count: 42,
  urgent: false,
  route: { zone: "b" },
};

const INVALID = [
  tool("invalid_header_empty", { a: mirrored("") }),
  tool("invalid_header_twice", { a: mirrored("Region"), b: mirrored("REGION") }),
  tool("invalid_header_not_ascii", { a: mirrored("Région") }),
  tool("invalid_header_on_object", { a: mirrored("Filter", "object") }),
  tool("invalid_header_on_array", { a: mirrored("Tags", "array") }),
];

export const headerScenarios = [
  scenario({
    id: "headers.params",
    title: "Arguments in headers",
    summary: "Tools beside the healthy one have x-mcp-header on their arguments.",
    correctClient: {
      must: "Mirrors each that has a value, in base64 where a header cannot hold it.",
    },
    legality: "legal",
    clause: "basic/transports/streamable-http#value-encoding",
    stdio: stdioLacks("headers"),
    only: "modern",
    expects: [
      {
        rule: "accepts",
        cause: "fails_on_arguments_that_a_header_cannot_hold_as_they_are",
        about: "arguments that a header cannot hold as they are",
        value: ENCODED.name,
        remedy: "Send a value that is not plain ASCII, or has space at an end, as =?base64?…?=.",
        basis: "must",
      },
      "keeps_protocol",
    ],
    kinds: {
      encoded: {
        summary:
          "The values are Unicode, padded, on two lines, an integer, false, nested and absent.",
        steps: [{ do: "call", calls: [{ tool: ENCODED.name, arguments: AWKWARD_VALUES }] }],
      },
      invalid: {
        summary:
          "Five annotations are invalid: empty, doubled, not ASCII, on an object, on an array.",
        correctClient: { must: "Leaves those five tools out.", advice: "Keeps the healthy one." },
        legality: "violation",
        clause: clauses.paramHeaders,
        expects: [
          ...KEEPS_THE_REST,
          {
            rule: "drops_tool",
            cause: "offers_a_tool_with_an_invalid_x_mcp_header",
            about: "a tool with an invalid x-mcp-header",
            value: "invalid_header",
            basis: "must",
          },
        ],
        reached: listed,
      },
    },
    script: ({ kind }) => ({ server: { extraTools: kind === "encoded" ? [ENCODED] : INVALID } }),
  }),
];
