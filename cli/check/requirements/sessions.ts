/** Sessions, which Streamable HTTP had before 2026-07-28. A server need not use them. */

import { clauses } from "../../../core/clauses.ts";
import type { Conversation } from "../wire/conversation.ts";
import { quote } from "../wire/exchange.ts";
import type { Evidence, Requirement } from "./requirement.ts";

const session = (
  requirement: Omit<Requirement, "check">,
  check: (conversation: Conversation, id: string) => Evidence | Promise<Evidence>,
): Requirement => ({
  on: "http",
  era: "legacy",
  clause: clauses.sessions,
  ...requirement,
  check: (it) => (it.sessionId === undefined ? [] : check(it, it.sessionId)),
});

/** Ends a second session, and uses it again. Gives nothing if the server does not let it end. */
const useEndedSession = (conversation: Conversation) =>
  conversation.aside(async (other) => {
    if (!other.isOpen || other.sessionId === conversation.sessionId) return undefined;
    const ending = await other.peer.send({}, { http: { method: "DELETE" } });
    return ending.isHttpOk ? other.request(other.harmless) : undefined;
  });

const ONLY_404 =
  "A client starts a new session only after a 404. After anything else, it fails until the user restarts it.";

export const SESSIONS: Requirement[] = [
  session(
    {
      id: "session_characters",
      basis: "must",
      title: "Gives a session id with characters that are not visible ASCII",
      why: "Clients and proxies may change or refuse such a header.",
      remedy: "Use a random UUID.",
    },
    (_, id) => [
      !/^[!-~]+$/.test(id) &&
        `The session id has ${JSON.stringify(/[^!-~]/.exec(id)?.[0] ?? "")} in it.`,
    ],
  ),
  session(
    {
      id: "session_shared",
      code: "unsafe",
      severity: "medium",
      basis: "should",
      title: "Gives two clients the same session id",
      why: "One client can then get the other's messages, or end its session.",
      remedy: "Make a random UUID for each initialize.",
    },
    (conversation, id) =>
      conversation.aside(({ sessionId }) => [
        sessionId === id && "Two initialize requests got the same Mcp-Session-Id.",
      ]),
  ),
  session(
    {
      id: "session_missing",
      basis: "should",
      title: "Does not answer 400 when the session id is missing",
      why: "A client tells its own mistake from an expired session by the status.",
      remedy: "Answer 400 to a request other than initialize that has no Mcp-Session-Id.",
    },
    async (conversation) => {
      const headers = { "mcp-session-id": undefined };
      const exchange = await conversation.request(conversation.harmless, {}, { headers });
      // A server that serves the request does not require a session.
      return exchange.result
        ? []
        : [exchange.status !== 400 && exchange.describe("A request with no session id")];
    },
  ),
  session(
    {
      id: "session_ended",
      code: "no_recovery",
      basis: "must",
      title: "Does not answer 404 for a session that has ended",
      why: ONLY_404,
      remedy:
        "Answer 404 if the request has an Mcp-Session-Id that you do not have. Keep 400 for a request that has none.",
    },
    async (conversation) => {
      const exchange = await useEndedSession(conversation);
      // A server that serves the request has not ended the session.
      if (!exchange || exchange.result) return [];
      return [
        exchange.status !== 404 && exchange.describe("After a DELETE, a request in that session"),
      ];
    },
  ),
  session(
    {
      id: "session_unknown",
      code: "no_recovery",
      severity: "medium",
      basis: "advice",
      title: "Does not answer 404 for a session that it does not know",
      why: `Every session is unknown after the server restarts. ${ONLY_404}`,
      remedy: "Answer 404 if the request has an Mcp-Session-Id that you do not have.",
    },
    async (conversation, id) => {
      // An ended session is better evidence, since a made-up id may rightly be called malformed.
      if (await useEndedSession(conversation)) return [];
      // It keeps the form of a real id, and is too far from it to be another client's.
      const headers = {
        "mcp-session-id": id.replace(/\d/g, (digit) => `${(Number(digit) + 5) % 10}`),
      };
      const exchange = await conversation.request(conversation.harmless, {}, { headers });
      return exchange.result
        ? []
        : [exchange.status !== 404 && exchange.describe("A request with an unknown session id")];
    },
  ),
  session(
    {
      id: "event_ids",
      basis: "must",
      clause: clauses.resuming,
      title: "Uses an event id twice in one session",
      why: "A client resumes a stream by its last id, and may get the events of another stream.",
      remedy: "Put the stream's own id in each event's id, or send no ids.",
    },
    async (conversation) => {
      const first = await conversation.request(conversation.harmless);
      const second = await conversation.request(conversation.harmless);
      return second.eventIds.map(
        (id) =>
          first.eventIds.includes(id) &&
          `The streams of two requests both have the event id ${quote(id)}.`,
      );
    },
  ),
];
