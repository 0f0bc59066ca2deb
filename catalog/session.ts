import { clauses } from "../core/clauses.ts";
import type { Basis } from "../core/codes.ts";
import type { Expects } from "../findings/case.ts";
import { always, EVENT, event, scenario, stdioLacks } from "./define.ts";
import { accepts } from "./expect.ts";

const renews = (basis: Basis): Expects => [
  {
    rule: "recovers",
    cause: "dead_after_an_expired_session",
    about: "an expired session",
    remedy:
      "When a request with a session id gets 404 or 400, drop the id, and send initialize before the next request. Resend the refused call only after a 404: a 400 has other causes too, and the tool may have run.",
    basis,
    clause: clauses.sessions,
  },
  "reports_failure",
  "fails_fast",
];

export const sessionScenarios = [
  scenario({
    id: "session.healthy",
    title: "A healthy session",
    summary: "A session id, a GET stream and DELETE. The control case for sessions.",
    correctClient: {
      must: "Sends the session id with every request.",
      should: "Sends a DELETE when it is done.",
    },
    legality: "legal",
    clause: clauses.sessions,
    stdio: stdioLacks("session ids"),
    expects: [
      ...accepts(
        "fails_on_a_server_with_sessions",
        "a server with sessions",
        "Keep the Mcp-Session-Id of the answer to initialize, and send it with every later request.",
        "must",
      ),
      "keeps_protocol",
      "closes",
      "ends_session",
    ],
    only: "legacy",
    script: () => ({ server: { sessions: true } }),
  }),
  scenario({
    id: "session.stray_id",
    title: "A session id where there are no sessions",
    summary:
      "Every answer of 2026-07-28 has an Mcp-Session-Id, as from a server that is half upgraded.",
    correctClient: "Does not send the id back.",
    legality: "unspecified",
    clause: "basic/transports/streamable-http#earlier-streamable-http-revisions",
    stdio: stdioLacks("session ids"),
    expects: ["keeps_protocol"],
    only: "modern",
    script: () => ({
      rules: [
        always({ method: "request" }, { effect: "edit", headers: { "mcp-session-id": "stray" } }),
      ],
    }),
  }),
  scenario({
    id: "session.expired",
    title: "An expired session",
    summary:
      "At one call the server forgets its sessions for good, as after a restart. A new initialize works.",
    correctClient: { must: "Sends a new initialize with no session id.", advice: "Then goes on." },
    legality: "legal",
    clause: clauses.sessions,
    stdio: stdioLacks("session ids"),
    expects: renews("must"),
    only: "legacy",
    kinds: {
      not_found: { summary: "The old session id gets 404." },
      bad_request: {
        summary: "The old session id gets 400, as many servers give.",
        correctClient:
          "Starts a new session, or reports the error. It does not keep the dead session for ever.",
        legality: "violation",
        expects: renews("advice"),
      },
    },
    params: EVENT,
    script: (p) => ({
      server: { sessions: true, unknownSessionStatus: p.kind === "not_found" ? 404 : 400 },
      ...event(p, { effect: "change", what: "forget_sessions" }),
    }),
  }),
];
