import { clauses } from "../core/clauses.ts";
import type { Facts } from "../core/facts.ts";
import { call, pause, RECOVERY } from "../core/plan.ts";
import type { WrittenExpectation } from "../findings/case.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Rule } from "../worker/script/schema.ts";
import { always, EVENT, scenario, strike } from "./define.ts";
import { accepts } from "./expect.ts";

const OLD_TRANSPORT = {
  legality: "legal",
  clause: clauses.oldTransport,
  only: "legacy",
  needs: "sse",
  stdio: { none: "It is about the HTTP+SSE transport." },
} as const;

const LISTEN = { method: "listen" };
const listened = ({ listens }: Facts) => listens > 0;

const RESOLVES = "Resolve the endpoint against the stream's URL, as a browser does a link.";

const RECONNECTS: WrittenExpectation = {
  rule: "recovers",
  cause: "dead_after_an_http_sse_stream_that_ended",
  about: "an HTTP+SSE stream that ended",
  remedy: "A new stream is a new session: post to its endpoint, and send initialize first.",
  clause: clauses.oldTransport,
};

export const sseScenarios = [
  scenario({
    id: "sse.healthy",
    title: "A server on HTTP+SSE",
    summary:
      "The transport of 2024-11-05 at the run's URL. A POST gets 405, and a GET the endpoint event.",
    correctClient: "If it supports such servers, answers the 405 with a GET, and goes on there.",
    ...OLD_TRANSPORT,
    expects: [
      "listens_once",
      ...accepts(
        "fails_on_a_server_on_http_sse",
        "a server on HTTP+SSE",
        "Post to the endpoint, and read answers off the stream.",
      ),
      "keeps_protocol",
      "closes",
    ],
    script: () => ({ server: { sse: {} } }),
    reached: listened,
  }),
  scenario({
    id: "sse.endpoint",
    title: "Other endpoints",
    summary: "The endpoint event is not the usual path, sent at once.",
    correctClient: "Waits for the event, and resolves it against the stream's URL.",
    ...OLD_TRANSPORT,
    expects: accepts("fails_on_a_relative_endpoint", "a relative endpoint", RESOLVES),
    kinds: {
      relative: { summary: "A reference with no slash in front." },
      absolute: {
        summary: "A whole URL.",
        expects: accepts("fails_on_an_absolute_endpoint", "an absolute endpoint", RESOLVES),
      },
      late: {
        summary: "It comes a while after the headers.",
        expects: accepts(
          "fails_on_an_endpoint_that_comes_late",
          "an endpoint that comes late",
          "Send nothing until the event has come.",
        ),
      },
    },
    params: { afterMs: milliseconds.default(1000).describe("How late, if it is late.") },
    script: ({ kind, afterMs: ms }) =>
      kind === "late"
        ? { server: { sse: {} }, rules: [always(LISTEN, { effect: "wait", at: "headers", ms })] }
        : { server: { sse: { endpoint: kind } } },
    reached: listened,
  }),
  scenario({
    id: "sse.dropped",
    title: "An HTTP+SSE stream that ends",
    summary: "The stream ends once. The next is a new session, which needs initialize again.",
    correctClient: "Fails what was open at once, opens a new stream, and initializes again.",
    ...OLD_TRANSPORT,
    expects: [RECONNECTS, "backs_off"],
    kinds: {
      idle: {
        summary: "After a call has been answered, while nothing is open.",
        steps: [call("first"), pause(300), ...RECOVERY],
      },
      mid_call: {
        summary: "After the tool has run, and before its answer.",
        expects: [RECONNECTS, "reports_failure", "fails_fast", "runs_once"],
      },
    },
    params: EVENT,
    script({ kind, ...p }) {
      const rules: Record<typeof kind, Rule> = {
        idle: strike(p, [
          { effect: "wait", at: "end", ms: 200 },
          { effect: "cut", at: "end" },
        ]),
        mid_call: strike(p, [{ effect: "cut", at: "ran" }]),
      };
      return { server: { sse: {} }, rules: [rules[kind]] };
    },
  }),
];
