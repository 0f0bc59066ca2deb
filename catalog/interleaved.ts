import { clauses } from "../core/clauses.ts";
import { always, opened, scenario } from "./define.ts";
import { accepts } from "./expect.ts";

const MESSAGES = {
  log: { method: "notifications/message", params: { level: "info", data: { note: "Working" } } },
  unknown: { method: "notifications/com.example/working" },
  ping: { id: "ping-{{id}}", method: "ping" },
};

/** Clients often read the opening or a list with other code than a call, which expects less. */
export const interleaved = scenario({
  id: "stream.interleaved",
  title: "Another message before every response",
  summary: "The opening, each list and each call get another message before their response.",
  correctClient: "Reads on to the message that has the request's id.",
  legality: "legal",
  clause: clauses.sending,
  expects: accepts(
    "fails_on_a_message_before_a_response",
    "another message before a response",
    "Match responses to requests by id, in the opening too. Do not take the first message for the response.",
  ),
  kinds: {
    unknown: { summary: "A notification of the server's own, with no params." },
    log: { summary: "A log message whose data is an object.", only: "legacy" },
    ping: { summary: "A ping, for whose reply the server does not wait.", only: "legacy" },
  },
  script: ({ kind }) => ({
    rules: [always({ method: "request" }, { effect: "inject", message: MESSAGES[kind] })],
  }),
  reached: opened,
});
