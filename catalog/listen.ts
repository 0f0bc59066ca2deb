import { clauses } from "../core/clauses.ts";
import { limits } from "../core/limits.ts";
import { call, pause } from "../core/plan.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Script } from "../worker/script/schema.ts";
import { always, scenario, stdioLacks } from "./define.ts";
import { accepts, keepsTools } from "./expect.ts";

/** The listening stream is the legacy GET or the modern subscriptions/listen. */
const onListen = (...effects: Effect[]): Script => ({
  server: { sessions: true },
  rules: [always({ method: "listen" }, ...effects)],
});

const END: Effect = { effect: "cut", at: "response", how: "end" };

export const ENDS_AT_ONCE = onListen(END);

/** Long enough for a loop of ten tries a second to show. */
const STAY = [pause(2000), call("first")];

const CARRIES_ON = accepts(
  "fails_on_a_listening_stream_that_closes",
  "a listening stream that closes",
  "Do not take the end of the listening stream for the end of the connection.",
);

const REFUSALS = {
  not_found: { effect: "reply", status: 404 },
  bad_request: { effect: "reply", status: 400 },
  json_200: { effect: "reply", status: 200, body: '{"status":"ok"}' },
} satisfies Record<string, Effect>;

export const listenScenarios = [
  scenario({
    id: "listen.healthy",
    title: "A healthy listening stream",
    summary: "The listening stream opens, and stays open. The control case for listening.",
    correctClient: "Lists and calls tools while the stream is open.",
    legality: "legal",
    clause: clauses.listening,
    stdio: stdioLacks("stream of a request's own"),
    expects: accepts(
      "fails_on_a_healthy_listening_stream",
      "a healthy listening stream",
      "Read the listening stream in the background, beside the other requests.",
    ),
    steps: [pause(300), call("first")],
    needs: "listening",
    script: () => ({ server: { sessions: true } }),
    reached: ({ listens }) => listens > 0,
  }),
  scenario({
    id: "listen.closes",
    title: "A listening stream that closes",
    summary: "Every listening stream ends, with no closing message.",
    correctClient: "Listens again with backoff, or does without. Its calls go on working.",
    legality: "legal",
    clause: clauses.listening,
    stdio: stdioLacks("stream of a request's own that could end"),
    expects: [...CARRIES_ON, "backs_off"],
    steps: STAY,
    needs: "listening",
    kinds: {
      at_once: { summary: "As soon as it has opened." },
      periodically: {
        summary: "After a while, as behind a proxy with an idle timeout.",
        expects: [...CARRIES_ON, "closes"],
        steps: [pause(300), call("first")],
      },
    },
    params: {
      afterMs: milliseconds
        .default(1000)
        .describe("How long a stream lasts, if it closes periodically."),
    },
    quick: { afterMs: 200 },
    script: ({ kind, afterMs: ms }) =>
      kind === "at_once" ? ENDS_AT_ONCE : onListen({ effect: "wait", at: "response", ms }, END),
  }),
  scenario({
    id: "listen.refused",
    title: "A listening stream that is refused",
    summary: "The listening request gets something other than a stream or a 405.",
    correctClient: "Carries on without the stream, and does not ask in a loop.",
    legality: { modern: "unspecified", legacy: "violation" },
    clause: { ...clauses.listening, modern: clauses.sending.modern },
    stdio: stdioLacks("HTTP status"),
    expects: [
      ...keepsTools(
        "loses_tools_to_a_listening_stream_that_is_refused",
        "a listening stream that is refused",
        "Treat the listening stream as optional: log the refusal, and go on.",
      ),
      "backs_off",
    ],
    steps: STAY,
    needs: "listening",
    kinds: {
      not_found: {
        summary: "404, although the session lives.",
        correctClient: {
          advice: "Asks a few times at most, and then carries on without the stream.",
          unchecked: "On a legacy revision a 404 ends a session, so it must initialize again.",
        },
      },
      bad_request: { summary: "400." },
      json_200: { summary: "200 with JSON that is no message.", legality: "violation" },
    },
    script: ({ kind }) => onListen(REFUSALS[kind]),
  }),
  scenario({
    id: "listen.silent",
    title: "A silent listening stream",
    summary: "The listening request gets no headers, as behind a proxy that buffers.",
    correctClient: "Lists and calls tools without waiting for the stream.",
    legality: "unspecified",
    clause: { ...clauses.listening, modern: "basic/patterns/subscriptions#acknowledgment" },
    stdio: { summary: "On 2026-07-28, subscriptions/listen is never acknowledged." },
    expects: [
      ...keepsTools(
        "loses_tools_to_a_silent_listening_stream",
        "a silent listening stream",
        "Open the listening stream in the background, and do not wait for it.",
      ),
      "listens_aside",
      "closes",
    ],
    steps: [pause(300), call("first")],
    needs: "listening",
    script: () => onListen({ effect: "wait", ms: limits.exchangeMs }),
  }),
];
