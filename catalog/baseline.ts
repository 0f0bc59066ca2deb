import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { call } from "../core/plan.ts";
import { LEGACY_REVISIONS, MODERN_REVISION } from "../core/revisions.ts";
import { longText, milliseconds } from "../worker/script/fields.ts";
import { always, scenario } from "./define.ts";
import { accepts } from "./expect.ts";

const HEADER_TOOL = "verify_order_region_param_header";

const LEGACY_CELLS = {
  stateless: {
    available: true,
    roundTrip: "guidance: the client is told how to send the call again",
  },
  stateful: { available: true, roundTrip: "bridge: elicitation/create on the session" },
};

const COMPAT_MATRIX = {
  [MODERN_REVISION]: {
    stateless: { available: true, roundTrip: "mrtr: input_required, then the call again" },
    stateful: { available: false, roundTrip: "none: this revision has no sessions" },
  },
  ...Object.fromEntries(LEGACY_REVISIONS.map((revision) => [revision, LEGACY_CELLS])),
  "2025-03-26": {
    ...LEGACY_CELLS,
    stateful: { available: true, roundTrip: "guidance: this revision has no elicitation" },
  },
};

export const baselineScenarios = [
  scenario({
    id: "baseline",
    title: "Healthy server",
    summary: "Correct answers, after a delay that can be cancelled. The control case.",
    correctClient: "Connects, lists the tool, calls it and passes on its result.",
    legality: "legal",
    clause: clauses.calling,
    expects: [
      ...accepts(
        "fails_on_a_healthy_server",
        "a healthy server",
        "Run the client against the control case by itself, and read its error beside the record.",
      ),
      "passes_content",
    ],
    steps: [call("first")],
    params: { slowReportDelayMs: milliseconds.default(0).describe("How long each call takes.") },
    script: ({ slowReportDelayMs: ms }) => ({
      server: { fields: { delayMs: ms } },
      rules: ms > 0 ? [always({ method: "tools/call" }, { effect: "wait", ms })] : [],
    }),
  }),
  scenario({
    id: "compat.sdk_v2",
    title: "Compatibility tools",
    summary:
      "Four tools that show the negotiated revision, a round trip in either era, and parameter headers.",
    correctClient: {
      must: "On 2026-07-28, mirrors region into Mcp-Param-Region.",
      advice: "Answers the ticket's question in its era's way.",
    },
    legality: "legal",
    clause: clauses.paramHeaders,
    stdio: {
      summary:
        "Four tools that show the negotiated revision, and a round trip in either era. There are no headers to show.",
    },
    expects: [
      {
        rule: "accepts",
        cause: "fails_on_a_tool_with_a_header_parameter",
        about: "a tool with a header parameter",
        value: HEADER_TOOL,
        remedy:
          "On 2026-07-28, send each argument that has x-mcp-header as an Mcp-Param header too. Before that, ignore the annotation.",
        basis: { modern: "must", legacy: "advice" },
      },
      "keeps_protocol",
    ],
    steps: [
      {
        do: "call",
        calls: [{ tool: HEADER_TOOL, arguments: { region: "eu-west-1", orderId: 1 } }],
      },
    ],
    params: {
      defaultCloseReason: longText
        .default("completed")
        .describe("The reason used when the form comes back empty."),
      promptMessage: longText
        .default("Why is this ticket being closed?")
        .describe("The form's question."),
      sessions: z
        .boolean()
        .default(false)
        .describe("Give legacy clients a session, so that they can be asked."),
    },
    script: ({ sessions, ...options }) => ({
      server: {
        sessions,
        fields: { compatMatrix: COMPAT_MATRIX },
        extraTools: [
          { name: "simulate_ticket_close_mrtr", use: "close_ticket", options },
          { name: "show_negotiated_mcp_protocol", use: "show_protocol" },
          { name: HEADER_TOOL, use: "verify_region_header" },
        ],
      },
    }),
  }),
];
