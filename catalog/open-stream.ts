import { clauses } from "../core/clauses.ts";
import { MINUTE_MS } from "../core/limits.ts";
import { milliseconds } from "../worker/script/fields.ts";
import { EVENT, event, scenario, stdioLacks } from "./define.ts";
import { accepts, readsEvents } from "./expect.ts";

/** Streams that are sound, and stay open with nothing to say. */
export const openStreamScenarios = [
  scenario({
    id: "stream.held_open",
    title: "A stream that outlasts its response",
    summary: "The response comes as an event, and the server then does not end its stream.",
    correctClient: {
      advice: "Gives the result when its event has come.",
      unchecked: "It closes the stream itself.",
    },
    legality: "legal",
    clause: clauses.streams,
    stdio: stdioLacks("stream of a request's own"),
    expects: accepts(
      "fails_on_a_stream_that_stays_open_after_its_response",
      "a stream that stays open after its response",
      "Read events as they come, and do not wait for the end of the body.",
    ),
    params: {
      holdMs: milliseconds.min(1).default(MINUTE_MS).describe("How long the stream stays open."),
      ...EVENT,
    },
    script: ({ holdMs: ms, ...p }) =>
      event(p, { effect: "frame", as: "sse" }, { effect: "wait", at: "end", ms }),
  }),
  scenario({
    id: "stream.keepalive",
    title: "Keep-alives during a slow call",
    summary: "The call's stream is kept alive again and again, until the response comes.",
    correctClient: { must: "Skips them, and reads the response." },
    legality: "legal",
    clause: clauses.streams,
    stdio: stdioLacks("events"),
    expects: readsEvents("with comment lines", "must"),
    kinds: {
      comments: { summary: "Each is a comment line." },
      ping_events: {
        summary: "Each is an event named ping, whose data is not JSON.",
        correctClient: "Ignores events that are not named message.",
        legality: "unspecified",
        expects: readsEvents("of another name than message"),
      },
    },
    params: {
      delayMs: milliseconds.min(1).default(1000).describe("How long the call takes."),
      intervalMs: milliseconds.min(10).default(100).describe("The time between keep-alives."),
      ...EVENT,
    },
    script: ({ kind, delayMs: ms, intervalMs: keepAliveMs, ...p }) =>
      event(
        p,
        { effect: "frame", keepAliveMs, ...(kind === "ping_events" && { keepAliveEvent: "ping" }) },
        { effect: "wait", at: "response", ms },
      ),
  }),
];
