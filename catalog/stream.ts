import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { limits } from "../core/limits.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { milliseconds } from "../worker/script/fields.ts";
import { always, EVENT, event, scenario, stdioLacks, strike } from "./define.ts";
import { accepts, FAILS_AFTER_RUNNING, READS_OR_FAILS, rejects, TIMES_OUT } from "./expect.ts";

const SSE: Effect = { effect: "frame", as: "sse" };
const STALL_POINTS = {
  after_headers: "headers",
  mid_body: "body",
  unterminated_event: "tail",
} as const;

const AFTER_A_BREAK = {
  unchecked:
    "On 2026-07-28 the client or its caller must send the request again. stream.reissue checks that with a tool that is safe to repeat.",
  advice:
    "Notices at once, not at its timeout. On a legacy revision, fails the call and does not send it again.",
};

export const streamScenarios = [
  scenario({
    id: "stream.ends_unanswered",
    title: "A stream that ends unanswered",
    summary:
      "The tool runs, and the SSE stream ends with no response. A retry shows as a second execution.",
    correctClient: AFTER_A_BREAK,
    legality: "legal",
    clause: { ...clauses.streams, modern: "changelog#major-changes" },
    stdio: stdioLacks("stream of a request's own that could end"),
    expects: FAILS_AFTER_RUNNING,
    kinds: {
      clean: { summary: "The body ends cleanly." },
      abort: { summary: "The connection closes in the middle of the body." },
    },
    params: EVENT,
    script: (p) =>
      event(p, SSE, { effect: "cut", at: "headers", how: p.kind === "clean" ? "end" : "abort" }),
  }),
  scenario({
    id: "stream.truncated",
    title: "A truncated response",
    summary: "The tool runs, and the body ends cleanly halfway through the message.",
    correctClient: AFTER_A_BREAK,
    legality: "violation",
    clause: clauses.sending,
    expects: FAILS_AFTER_RUNNING,
    kinds: {
      json: {
        stdio: { summary: "Half of the response, and then the end of the line." },
        summary: "Half of a JSON body.",
        correctClient: "Fails the call at once with a parse error, and stays usable.",
        expects: rejects("half of a JSON body"),
      },
      sse: {
        stdio: stdioLacks("events"),
        summary: "Half of an SSE event, which a parser must discard.",
        legality: "legal",
        clause: clauses.streams,
      },
    },
    params: EVENT,
    script: (p) =>
      event(p, { effect: "frame", as: p.kind }, { effect: "cut", at: "body", how: "end" }),
  }),
  scenario({
    id: "stream.stalls",
    title: "A response that stalls",
    summary: "The response begins, stops for a long time, and then finishes.",
    correctClient: {
      should: "Gives up at its timeout, and cancels.",
      advice: "Holds the whole response to that timeout, not only the headers.",
    },
    legality: "legal",
    clause: clauses.timeouts,
    expects: TIMES_OUT,
    kinds: {
      after_headers: { stdio: stdioLacks("headers"), summary: "SSE headers, and then nothing." },
      mid_body: {
        stdio: { summary: "Half of a line, and then nothing." },
        summary: "Half of a JSON body, and then nothing.",
      },
      unterminated_event: {
        stdio: { summary: "A whole message, but for its line feed." },
        summary: "A whole SSE event, but for the blank line that ends it.",
      },
    },
    params: { stallMs: milliseconds.default(60_000).describe("How long it stalls."), ...EVENT },
    stalls: "stallMs",
    script: (p) =>
      event(
        p,
        { effect: "frame", as: p.kind === "mid_body" ? "json" : "sse" },
        { effect: "wait", ms: p.stallMs, at: STALL_POINTS[p.kind] },
      ),
  }),
  scenario({
    id: "stream.resume",
    title: "A stream to resume",
    summary: "The tool runs, and the stream sends an event id and closes before the response.",
    correctClient: {
      must: "On 2025-11-25, waits for the retry interval.",
      should:
        "Resumes by a GET with Last-Event-ID: on 2025-11-25 always, before that if it wishes to.",
      advice: "Does not call the tool again.",
    },
    legality: "legal",
    clause: clauses.resuming,
    stdio: stdioLacks("resumption"),
    expects: [...FAILS_AFTER_RUNNING, "keeps_protocol"],
    only: "legacy",
    kinds: {
      replay: {
        summary: "The GET is given the response.",
        expects: [
          ...accepts(
            "fails_on_a_stream_that_has_to_be_resumed",
            "a stream that has to be resumed",
            "Keep the last event id, and when the stream closes with no response, send a GET with Last-Event-ID.",
            {
              modern: "none",
              legacy: "none",
              "2025-11-25": "should",
            },
          ),
          ...READS_OR_FAILS,
          "keeps_protocol",
        ],
      },
      not_found: {
        summary: "The GET is given 404.",
        correctClient: "Fails the call at once, and stays usable.",
        legality: { modern: "unspecified", legacy: "unspecified", "2025-11-25": "legal" },
      },
      closes_again: {
        summary: "Each GET is given a new event id, and closed.",
        correctClient: {
          must: "On 2025-11-25, keeps to the retry interval.",
          should: "Gives up at its timeout.",
        },
      },
    },
    params: {
      retryMs: milliseconds.default(200).describe("The stream's retry interval."),
      ...EVENT,
    },
    script(p) {
      const close: Effect[] = [
        { effect: "frame", priming: true, retryMs: p.retryMs },
        { effect: "cut", at: "response", how: "end" },
      ];
      const onResume = {
        replay: [],
        not_found: [always({ method: "resume" }, { effect: "reply", status: 404 })],
        closes_again: [always({ method: "resume" }, ...close)],
      };
      return { server: { sessions: true }, rules: [strike(p, close), ...onResume[p.kind]] };
    },
  }),
  scenario({
    id: "stream.progress",
    title: "Progress",
    summary:
      "Progress notifications before the response. A call with no progress token gets only the delay.",
    correctClient: "Reads the stream to its response.",
    legality: "legal",
    clause: clauses.progress,
    expects: accepts(
      "fails_on_progress_before_a_response",
      "progress before a response",
      "Read a stream to the message that has the request's id, and treat the others as notifications.",
    ),
    needs: "progress",
    kinds: {
      steady: { summary: "It counts up to the total." },
      endless: {
        summary: "It never finishes.",
        correctClient: { should: "Gives up at a maximum timeout, however much progress comes." },
        clause: clauses.timeouts,
        expects: ["times_out", "reports_failure", "recovers"],
      },
      backwards: {
        summary: "It counts down.",
        correctClient: "Survives it, and stays usable.",
        legality: "violation",
        expects: ["survives", "recovers"],
      },
    },
    params: {
      count: z
        .int()
        .min(1)
        .max(limits.injectedMessages)
        .default(5)
        .describe("How many notifications, unless endless."),
      intervalMs: milliseconds.min(1).default(200).describe("The pause after each."),
      ...EVENT,
    },
    script({ kind, count, intervalMs, ...p }) {
      const progress = kind === "backwards" ? "{{remaining}}" : "{{index}}";
      const params = {
        progressToken: "{{progressToken}}",
        progress,
        ...(kind !== "endless" && { total: count }),
      };
      const inject: Effect = {
        effect: "inject",
        message: { method: "notifications/progress", params },
        count,
        intervalMs,
      };
      if (kind !== "endless") return event(p, inject);
      // The wait holds the response back if the messages run out before the exchange's time does.
      return event(
        p,
        { ...inject, count: "always" },
        { effect: "wait", at: "response", ms: limits.exchangeMs },
      );
    },
    reached: ({ injected }) => injected > 0,
  }),
  scenario({
    id: "stream.notification_storm",
    title: "A storm of notifications",
    summary:
      "Thousands of notifications before the response: log messages, or on 2026-07-28, which forbids those unasked, a method of our own.",
    correctClient: {
      advice: "Takes the result, and stays usable.",
      unchecked: "It keeps its memory bounded.",
    },
    legality: { modern: "unspecified", legacy: "legal" },
    clause: clauses.notifications,
    expects: [
      ...accepts(
        "fails_on_a_storm_of_notifications",
        "a storm of notifications",
        "Read a call's stream until its response, and drop the notifications that nobody wants.",
      ),
      "survives",
      "passes_content",
      "recovers",
    ],
    heavy: true,
    params: {
      count: z.int().min(1).max(limits.injectedMessages).default(2000).describe("How many."),
      ...EVENT,
    },
    script({ count, ...p }) {
      const params = { level: "info", data: "Notification {{index}}" };
      const storm = (method: string): Effect[] => [
        { effect: "inject", message: { method, params }, count },
      ];
      return {
        rules: [
          strike(p, storm("notifications/message"), { era: "legacy" }),
          strike(p, storm("notifications/misfire/storm"), { era: "modern" }),
        ],
      };
    },
  }),
  scenario({
    id: "stream.stray_response",
    title: "A stray response",
    summary: "A response to no request, and then the right one.",
    correctClient: "Ignores the stray one, and takes the right one.",
    legality: "violation",
    clause: clauses.responses,
    expects: ["passes_content", "survives", "recovers"],
    params: EVENT,
    script: (p) =>
      event(p, {
        effect: "inject",
        message: {
          id: "{{otherId}}",
          result: {
            resultType: "complete",
            content: [{ type: "text", text: "This answers no request." }],
          },
        },
      }),
  }),
];
