/** What a server sends beside the content. Each text is found nowhere else, so its loss shows. */

import { clauses } from "../core/clauses.ts";
import { call } from "../core/plan.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Script } from "../worker/script/schema.ts";
import { always, listed, scenario } from "./define.ts";
import { accepts } from "./expect.ts";
import { PNG } from "./rich-content.ts";

const ICONS = [{ src: `data:image/png;base64,${PNG}`, mimeType: "image/png", sizes: ["224x36"] }];

/** Each hint has the value that is not its default. */
const TOOL = {
  name: "described_in_full",
  title: "A title for people",
  description: "It has every optional field.\nThis second line is part of its description.",
  inputSchema: { type: "object", properties: {} },
  outputSchema: {
    type: "object",
    properties: { total: { type: "number", description: "A field of the output" } },
  },
  annotations: {
    title: "An older place for its title",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  icons: ICONS,
  _meta: { "com.example/view": { template: "ui://example/tool-view" } },
};

const RESULT: Effect = {
  effect: "edit",
  set: {
    "/result/content": [
      {
        type: "text",
        text: "This is call {{invocation}}.",
        annotations: {
          audience: ["assistant"],
          priority: 0.25,
          lastModified: "2026-01-12T15:00:58Z",
        },
        _meta: { "com.example/origin": "Metadata of a block" },
      },
      {
        type: "resource_link",
        uri: "test://resources/valid",
        name: "report",
        title: "The title of a link",
        description: "What the link leads to",
        mimeType: "text/markdown",
        size: 4096,
      },
      {
        type: "resource",
        resource: { uri: "test://resources/embedded", mimeType: "text/x-python", text: "pass" },
      },
    ],
    "/result/_meta/com.example~1trace": { id: "Metadata of the result" },
  },
};

const ERROR: Effect = {
  effect: "error",
  code: 4711,
  message: "Too busy",
  data: { comeBackInSeconds: 7, queues: [{ name: "The queue that is full" }] },
};

const SCRIPTS = {
  tool: { server: { extraTools: [TOOL] } },
  result: { rules: [always({ method: "tools/call" }, RESULT)] },
  error: { rules: [always({ method: "tools/call" }, ERROR)] },
} satisfies Record<string, Script>;

const takes = (cause: string, about: string) => [
  ...accepts(cause, about, "Parse each optional field by the schema's type, or pass it over."),
  "keeps_fields" as const,
];

export const fieldScenarios = [
  scenario({
    id: "fields.optional",
    title: "Fields beside the content",
    summary: "The server fills in the optional fields that an application needs.",
    correctClient:
      "Takes them. A library or a gateway keeps each field, and an agent need not tell the model.",
    legality: "legal",
    clause: clauses.tool,
    expects: takes("fails_on_a_tool_with_every_field", "a tool with every optional field"),
    steps: [call("first")],
    kinds: {
      tool: {
        summary: "A second tool has a title, an outputSchema, annotations, an icon and _meta.",
        reached: listed,
      },
      result: {
        summary:
          "A result has _meta. Its blocks have annotations, _meta, a title, a size and MIME types.",
        clause: clauses.toolResult,
        expects: takes("fails_on_a_result_with_every_field", "a result with every optional field"),
      },
      error: {
        summary: "A call gets an error with a code of the server's own, and data.",
        correctClient: "Reports the failure. A library or a gateway keeps its code and its data.",
        clause: clauses.responses,
        expects: ["keeps_fields", "reports_failure", "fails_fast"],
      },
    },
    script: ({ kind }) => SCRIPTS[kind],
  }),
];
