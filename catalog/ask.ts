import { clauses } from "../core/clauses.ts";
import { asked, EVENT, event, scenario } from "./define.ts";
import { ASKED, accepts } from "./expect.ts";

const server = { sessions: true };

const ON_PING = "Read the call's stream as it comes, and post an empty result for each ping.";

export const askScenarios = [
  scenario({
    id: "ask.ping",
    title: "A ping in mid-call",
    summary: "The server pings on the call's stream, and holds the response until the reply comes.",
    correctClient: {
      must: "Replies promptly with an empty result, while its own call is still open.",
    },
    legality: "legal",
    clause: clauses.ping,
    expects: [
      {
        rule: "replies",
        cause: "fails_on_a_ping",
        about: "a ping",
        remedy: ON_PING,
        basis: "must",
      },
      ...accepts("fails_on_a_ping", "a ping", ON_PING, "must"),
    ],
    only: "legacy",
    params: EVENT,
    script: (p) => ({
      server,
      ...event(p, { effect: "inject", message: { method: "ping" }, awaitReply: true }),
    }),
  }),
  scenario({
    id: "ask.unknown_method",
    title: "A request of an unknown method",
    summary:
      "The server sends a request of its own invention on the call's stream, and holds the response until the reply comes.",
    correctClient: "Replies with the error -32601, while its own call is still open.",
    legality: "unspecified",
    clause: clauses.responses,
    expects: [
      {
        rule: "replies",
        value: "error",
        cause: "ignores_an_unknown_request",
        about: "a request of an unknown method",
        remedy:
          "Answer every request that has an id. If there is no handler for it, answer with -32601.",
      },
      "survives",
    ],
    only: "legacy",
    params: EVENT,
    script: (p) => ({
      server,
      ...event(p, { effect: "inject", message: { method: "misfire/unknown" }, awaitReply: true }),
    }),
  }),
  scenario({
    id: "ask.roots",
    title: "A request for roots",
    summary:
      "A call asks for the client's roots, in the era's own way. A client that did not declare them is not asked.",
    correctClient: {
      must: "On 2026-07-28, sends its roots if it sends the call again. Gives each as a file URI.",
      advice: "Answers, and takes the result.",
    },
    legality: "legal",
    clause: clauses.roots,
    expects: ASKED,
    needs: "roots",
    params: EVENT,
    script: (p) => ({ server, ...event(p, { effect: "ask", question: { kind: "roots" } }) }),
    reached: asked,
  }),
  scenario({
    id: "ask.sampling",
    title: "A request for sampling",
    summary:
      "A call asks the client's model for a message, in the era's own way. A client that did not declare sampling is not asked.",
    correctClient: {
      advice: "Sends the model's message, and takes the result.",
      unchecked: "It should let the person approve the request.",
    },
    legality: "legal",
    clause: clauses.sampling,
    expects: ASKED,
    needs: "sampling",
    params: EVENT,
    script: (p) => ({
      server,
      ...event(p, {
        effect: "ask",
        question: { kind: "sampling", message: "Reply with one word." },
      }),
    }),
    reached: asked,
  }),
  scenario({
    id: "ask.state_only",
    title: "A round trip with no question",
    summary: "input_required with a requestState and nothing to ask.",
    correctClient: {
      must: "If it sends the call again, which it need not, echoes that state under a new id.",
      advice: "Does so, or reports a failure.",
    },
    legality: "legal",
    clause: clauses.roundTrips,
    expects: ASKED,
    only: "modern",
    params: EVENT,
    script: (p) => event(p, { effect: "ask", question: { kind: "state" } }),
  }),
  scenario({
    id: "ask.no_state",
    title: "A round trip with no state",
    summary: "input_required with a form, and no requestState.",
    correctClient: { must: "If it sends the call again, sends no requestState with its answer." },
    legality: "legal",
    clause: clauses.roundTrips,
    expects: ASKED,
    needs: "elicitation",
    only: "modern",
    script: () => ({
      server: { ask: { kind: "form", message: "Approve this test action?", stateless: true } },
    }),
    reached: asked,
  }),
  scenario({
    id: "ask.endless",
    title: "A round trip with no end",
    summary: "input_required again, on every leg of every call.",
    correctClient: "Gives up after a bounded number of rounds, and reports the failure.",
    legality: "legal",
    clause: clauses.roundTrips,
    expects: ["backs_off", "reports_failure"],
    only: "modern",
    script: () => ({ server: { ask: { kind: "state", rounds: "always" } } }),
  }),
];
