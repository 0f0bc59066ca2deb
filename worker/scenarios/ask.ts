import { clauses } from "./clauses.ts";
import { asked, EVENT, event, scenario } from "./define.ts";

const server = { sessions: true };

export const askScenarios = [
  scenario({
    id: "ask.ping",
    title: "A ping in mid-call",
    summary: "The server pings on the call's stream, and holds the response until the reply comes.",
    correctClient: "Replies at once with an empty result, while its own call is still open.",
    legality: "legal",
    clause: clauses.ping,
    only: "legacy",
    params: EVENT,
    script: (p) => ({
      server,
      ...event(p, { effect: "inject", message: { method: "ping" }, awaitReply: true }),
    }),
  }),
  scenario({
    id: "ask.roots",
    title: "A request for roots",
    summary:
      "A call asks for the client's roots, in the era's own way. A client that did not declare them is not asked.",
    correctClient: "Sends its roots, and takes the result.",
    legality: "legal",
    clause: clauses.roots,
    params: EVENT,
    script: (p) => ({ server, ...event(p, { effect: "ask", question: { kind: "roots" } }) }),
    reached: asked,
  }),
  scenario({
    id: "ask.sampling",
    title: "A request for sampling",
    summary:
      "A call asks the client's model for a message, in the era's own way. A client that did not declare sampling is not asked.",
    correctClient: "Lets the person approve it, sends the model's message, and takes the result.",
    legality: "legal",
    clause: clauses.sampling,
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
    correctClient: "Sends the call again with that state and a new id, and takes the result.",
    legality: "legal",
    clause: clauses.roundTrips,
    only: "modern",
    params: EVENT,
    script: (p) => event(p, { effect: "ask", question: { kind: "state" } }),
  }),
  scenario({
    id: "ask.endless",
    title: "A round trip with no end",
    summary: "input_required again, on every leg of every call.",
    correctClient: "Gives up after a bounded number of rounds, and says why.",
    legality: "legal",
    clause: clauses.roundTrips,
    only: "modern",
    script: () => ({ server: { ask: { kind: "state", rounds: "always" } } }),
  }),
];
