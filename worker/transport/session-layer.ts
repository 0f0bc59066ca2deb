import { type Answer, errorAnswer, notAllowed } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import { valueAt } from "../script/pointer.ts";
import type { CallContext, Responder } from "../script/responder.ts";
import type { Listeners } from "../server/listeners.ts";
import type { Replays } from "./replays.ts";
import type { Sessions } from "./sessions.ts";

interface Parts {
  /** What answers the messages that are posted. */
  server: Responder;
  sessions: Sessions;
  listeners: Listeners;
  replays: Replays;
  unknownSessionStatus: number;
}

/** Adds the HTTP side of legacy sessions to a server: ids, the GET stream, resumption and DELETE. */
export const withSessions = (parts: Parts): Responder => ({
  async answer(incoming, call) {
    const { server, sessions } = parts;
    if (incoming.era === "modern") return server.answer(incoming, call);
    if (!["POST", "GET", "DELETE"].includes(incoming.httpMethod))
      return notAllowed("GET, POST, DELETE");
    if (incoming.method === "initialize") return open(parts, incoming, call);

    const session = sessions.find(incoming);
    if (!session) return noSession(incoming, parts.unknownSessionStatus);
    if (incoming.httpMethod === "POST") return server.answer(incoming, { ...call, session });
    if (incoming.httpMethod === "GET") return listen(parts, incoming, call, session);
    sessions.end(session);
    return { status: 200, headers: {} };
  },
});

async function open(
  { server, sessions, listeners }: Parts,
  incoming: Incoming,
  call: CallContext,
): Promise<Answer> {
  const answer = await server.answer(incoming, call);
  const result = valueAt(answer.body, "/json/result");
  if (result === undefined) return answer;
  const { id } = sessions.open(incoming, result);
  listeners.ofSession(id);
  return { ...answer, headers: { ...answer.headers, "mcp-session-id": id } };
}

const noSession = ({ id, headers }: Incoming, unknownStatus: number) =>
  headers.has("mcp-session-id")
    ? errorAnswer(unknownStatus, id, { code: -32001, message: "Session not found" })
    : errorAnswer(400, id, {
        code: -32000,
        message: "Bad Request: Mcp-Session-Id header is required",
      });

function listen(
  { listeners, replays }: Parts,
  incoming: Incoming,
  call: CallContext,
  session: Session,
): Answer {
  if (!incoming.headers.get("accept")?.includes("text/event-stream")) {
    return errorAnswer(406, null, {
      code: -32000,
      message: "Not Acceptable: Client must accept text/event-stream",
    });
  }
  const afresh = () => listeners.listenToSession(session.id, { incoming, signal: call.stall() });
  if (incoming.kind === "listen") return afresh();
  const message =
    "Bad Request: no stream can be resumed from this Last-Event-ID. Send the request again.";
  return (
    replays.resume(incoming, session.id, afresh) ??
    errorAnswer(400, null, { code: -32000, message })
  );
}
