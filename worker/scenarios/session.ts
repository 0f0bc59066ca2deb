import { clauses } from "./clauses.ts";
import { EVENT, event, scenario } from "./define.ts";

export const sessionScenarios = [
  scenario({
    id: "session.healthy",
    title: "A healthy session",
    summary: "A session id, a GET stream and DELETE. The control case for sessions.",
    correctClient: "Sends the session id with every request, and a DELETE when it is done.",
    legality: "legal",
    clause: clauses.sessions,
    only: "legacy",
    script: () => ({ server: { sessions: true } }),
  }),
  scenario({
    id: "session.expired",
    title: "An expired session",
    summary:
      "At one call the server forgets its sessions for good, as after a restart. A new initialize works.",
    correctClient: "Sends a new initialize with no session id, and then goes on.",
    legality: "legal",
    clause: clauses.sessions,
    only: "legacy",
    kinds: {
      not_found: { summary: "The old session id gets 404." },
      bad_request: {
        summary: "The old session id gets 400, as many servers give.",
        correctClient:
          "Starts a new session, or reports the error. It does not keep the dead session for ever.",
        legality: "violation",
      },
    },
    params: EVENT,
    script: (p) => ({
      server: { sessions: true, unknownSessionStatus: p.kind === "not_found" ? 404 : 400 },
      ...event(p, { effect: "change", what: "forget_sessions" }),
    }),
  }),
];
