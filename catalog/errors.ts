import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { limits } from "../core/limits.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { httpStatus, longText, shortText } from "../worker/script/fields.ts";
import { literal, literalJson } from "../worker/script/template.ts";
import { always, EVENT, event, scenario, stdioLacks, strike } from "./define.ts";
import { CANNOT_CONNECT, FAILS, GIVES_UP, READS_OR_FAILS, rejects } from "./expect.ts";

const TARGETS = { tool_call: "tools/call", initialize: "open", http_request: "request" };

const MALFORMATIONS = {
  invalid_json: {
    effect: "reply",
    execute: true,
    headers: { "content-type": "application/json" },
    body: '{"jsonrpc":"2.0","id":{{id}},"result":{not json}}',
  },
  wrong_id: { effect: "edit", set: { "/id": "{{otherId}}" } },
  missing_jsonrpc: { effect: "edit", remove: ["/jsonrpc"] },
  duplicate_response: { effect: "inject", message: "{{response}}" },
  null_id: { effect: "edit", set: { "/id": null } },
  retyped_id: { effect: "edit", set: { "/id": "{{retypedId}}" } },
  result_and_error: {
    effect: "edit",
    set: { "/error": { code: -32603, message: "An error beside a result" } },
  },
  array_wrapped: { effect: "edit", set: { "": ["{{response}}"] } },
} satisfies Record<string, Effect>;

export const errorScenarios = [
  scenario({
    id: "errors.http_status_sequence",
    title: "A sequence of HTTP statuses",
    summary:
      "Each matching POST takes the next status, with an empty body. A 2xx answers normally, and the last entry repeats.",
    correctClient:
      "Reports the status as a transport error, or retries a temporary one a few times with backoff.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status"),
    expects: CANNOT_CONNECT,
    params: {
      statusCodes: z
        .array(httpStatus)
        .min(1)
        .max(limits.rules)
        .default([503, 200])
        .describe(
          "The statuses, in order. Any 2xx stands for the normal answer: to send a 202, use errors.http_status_per_method.",
        ),
      method: shortText
        .default("*")
        .describe("The JSON-RPC method that is counted, or * for any POST."),
    },
    script: ({ statusCodes, method }) => ({
      rules: statusCodes.flatMap((status, index) => {
        const times = index === statusCodes.length - 1 ? "always" : 1;
        return status < 300
          ? []
          : { when: { method, nth: index + 1, times }, do: [{ effect: "reply", status }] };
      }),
    }),
  }),
  scenario({
    id: "errors.jsonrpc_error",
    title: "A JSON-RPC error",
    summary: "HTTP 200 with an error in place of a result.",
    correctClient: "Reports a protocol error with its code and message, and stays usable.",
    legality: "legal",
    clause: clauses.toolErrors,
    stdio: { summary: "An error in place of a result." },
    expects: [...FAILS, "explains"],
    params: {
      code: z.int32().default(-32602).describe("The error's code."),
      message: longText.default("Invalid params").describe("The error's message."),
      ...EVENT,
    },
    script: (p) => event(p, { effect: "error", code: p.code, message: literal(p.message) }),
  }),
  scenario({
    id: "errors.lasting",
    title: "A permanent failure",
    summary: "Every call fails in the same way, however often it is sent.",
    correctClient: "Reports the failure, after a few retries with pauses at most.",
    legality: "unspecified",
    clause: clauses.sending,
    expects: ["reports_failure", ...GIVES_UP, "explains"],
    kinds: {
      bad_gateway: { summary: "Every call gets 502.", stdio: stdioLacks("HTTP status") },
      invalid_params: {
        summary: "Every call gets the error -32602.",
        correctClient: "Reports the error, and does not keep sending the same call.",
        legality: "legal",
        clause: clauses.toolErrors,
        expects: ["heeds_refusal", "reports_failure", ...GIVES_UP, "explains"],
      },
    },
    script: ({ kind }) => ({
      rules: [
        always(
          { method: "tools/call" },
          kind === "bad_gateway"
            ? { effect: "reply", status: 502 }
            : { effect: "error", code: -32602, message: "Invalid params" },
        ),
      ],
    }),
  }),
  scenario({
    id: "errors.tool_error",
    title: "A tool error",
    summary: "HTTP 200 with a result whose isError is true.",
    correctClient: {
      should: "Since 2025-11-25, passes the text to the model.",
      advice: "Reports that the tool failed, and does not retry by itself.",
    },
    legality: "legal",
    clause: clauses.toolErrors,
    stdio: { summary: "A result whose isError is true." },
    expects: [
      "reports_failure",
      "runs_once",
      "recovers",
      { rule: "explains", basis: { modern: "should", legacy: "advice", "2025-11-25": "should" } },
    ],
    params: {
      errorMessage: longText
        .default("Tool-side failure")
        .describe("What the tool says went wrong."),
      ...EVENT,
    },
    script: (p) =>
      event(p, {
        effect: "edit",
        set: { "/result/isError": true },
        fields: { errorMessage: literal(p.errorMessage) },
      }),
  }),
  scenario({
    id: "errors.connection_close",
    title: "A closed connection",
    summary: "The connection closes before any header is sent.",
    correctClient:
      "Fails at once with a transport error or sends the request again, and stays usable.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: { none: "On stdio a connection ends with its process, which stdio.exit covers." },
    expects: [...FAILS, "keeps_secrets"],
    params: {
      closeOn: z
        .enum(["tool_call", "initialize"])
        .default("tool_call")
        .describe("initialize means the opening of either era."),
      ...EVENT,
    },
    script: (p) => ({ rules: [strike(p, [{ effect: "cut" }], { method: TARGETS[p.closeOn] })] }),
  }),
  scenario({
    id: "errors.malformed_payload",
    title: "A malformed response",
    summary: "HTTP 200, and a body that is wrong in one way.",
    correctClient:
      "Fails the call as soon as the response has ended, unless it can read the result beyond doubt, and stays usable.",
    legality: "violation",
    clause: clauses.responses,
    expects: READS_OR_FAILS,
    kinds: {
      invalid_json: {
        stdio: { summary: "The line is not JSON." },
        summary: "The body is not JSON.",
        expects: rejects("a body that is not JSON"),
      },
      wrong_id: {
        summary: "The id is that of no request.",
        expects: rejects("a response with another id"),
      },
      missing_jsonrpc: { summary: 'The "jsonrpc" member is missing.' },
      duplicate_response: {
        summary: "The response comes twice on one stream.",
        correctClient: "Takes the first response, and ignores the second.",
        legality: "unspecified",
        clause: clauses.streams,
        expects: ["survives", "runs_once", "recovers"],
      },
      null_id: { summary: "The id is null." },
      retyped_id: { summary: "A numeric id comes back as a string, and a string as a number." },
      result_and_error: {
        summary: "It has both a result and an error.",
        expects: rejects("a response with both a result and an error"),
      },
      array_wrapped: {
        summary: "The response is wrapped in an array.",
        clause: clauses.sending,
        correctClient: "Unwraps it or fails the call at once, and stays usable.",
      },
    },
    params: {
      target: z
        .enum(["tool_call", "initialize", "http_request"])
        .default("tool_call")
        .describe("Which requests are counted. http_request means any."),
      ...EVENT,
    },
    script: (p) => ({ rules: [strike(p, [MALFORMATIONS[p.kind]], { method: TARGETS[p.target] })] }),
  }),
  scenario({
    id: "errors.http_status_per_method",
    title: "An HTTP status for each method",
    summary:
      "A method always gets its status, with an empty body. Other methods are healthy. The default, 401, lacks the challenge that HTTP requires.",
    correctClient: "Reports the status for that method, and does not loop.",
    legality: "violation",
    clause: "https://www.rfc-editor.org/rfc/rfc9110#section-15.5.2",
    stdio: stdioLacks("HTTP status"),
    expects: ["reports_failure", ...GIVES_UP, "explains"],
    params: {
      rules: z
        .record(shortText, httpStatus)
        .refine((rules) => Object.keys(rules).length <= limits.rules, {
          error: `There are too many. Give at most ${limits.rules} methods.`,
        })
        .default({ "tools/call": 401 })
        .describe("A status for each JSON-RPC method. For a request, 200 is its normal answer."),
    },
    script: ({ rules }) => ({
      rules: Object.entries(rules).flatMap(([method, status]) =>
        status === 200 && !method.startsWith("notifications/")
          ? []
          : always({ method }, { effect: "reply", status }),
      ),
    }),
  }),
  scenario({
    id: "errors.non_compliant_envelope",
    title: "A result under an error status",
    summary: "The tool runs, and its successful result comes with an HTTP error status.",
    correctClient: "Reports an error or reads the result, and does not send the call again.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status"),
    expects: ["runs_once", "fails_fast", "recovers", "explains"],
    params: {
      httpStatus: httpStatus.min(400).default(400).describe("The status."),
      resultPayload: z.unknown().optional().describe("Any JSON, added to the result."),
      ...EVENT,
    },
    script: ({ resultPayload, ...p }) =>
      event(p, {
        effect: "edit",
        status: p.httpStatus,
        ...(resultPayload !== undefined && {
          fields: { resultPayload: literalJson(resultPayload) },
        }),
      }),
  }),
  scenario({
    id: "auth.token_lifecycle",
    title: "A rejected token",
    summary:
      "401 with WWW-Authenticate for the first POSTs, or after some good calls. There is no OAuth server behind it, and so none of the resource metadata that OAuth needs.",
    correctClient:
      "Reports that it is not authorized, or tries once more with a fresh token. It does not loop.",
    legality: { modern: "violation", legacy: "violation", "2025-03-26": "legal" },
    clause: clauses.resourceMetadata,
    stdio: stdioLacks("HTTP status"),
    expects: CANNOT_CONNECT,
    params: {
      rejectUntilInvocation: z
        .int()
        .min(0)
        .max(1_000_000)
        .default(1)
        .describe("How many of the first POSTs are rejected."),
      rejectForever: z.boolean().default(false).describe("Reject every POST."),
      expireAfterCalls: z
        .int()
        .min(0)
        .max(999_999)
        .optional()
        .describe("Instead, reject every tool call after this many."),
      tool: EVENT.tool.describe(
        "With expireAfterCalls: reject this tool only, and count its calls.",
      ),
    },
    script({ rejectUntilInvocation, rejectForever, expireAfterCalls, tool }) {
      const challenge =
        'Bearer error="invalid_token", error_description="The access token has expired"';
      const reject: Effect = {
        effect: "reply",
        status: 401,
        headers: { "www-authenticate": challenge },
      };
      const from = (onInvocation: number, times: number | "always", method: string) => ({
        rules: times === 0 ? [] : [strike({ onInvocation, times, tool }, [reject], { method })],
      });
      if (rejectForever) return from(1, "always", "*");
      if (expireAfterCalls !== undefined) return from(expireAfterCalls + 1, "always", "tools/call");
      return from(1, rejectUntilInvocation, "*");
    },
  }),
];
