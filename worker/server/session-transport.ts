import { type Answer, errorAnswer, notAllowed } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { valueAt } from "../script/pointer.ts";
import type { Setup } from "../script/setup.ts";
import type { Listeners } from "./listeners.ts";
import type { Replays } from "./replays.ts";
import type { Session, Sessions } from "./sessions.ts";
import type { Visit } from "./visit.ts";

interface Parts {
  setup: Setup;
  sessions: Sessions;
  listeners: Listeners;
  replays: Replays;
  /** The SDK's answer to the message that was posted. */
  post(session?: Session): Promise<Answer>;
}

/** The HTTP side of a legacy session: its id, its GET stream, resumption and DELETE. */
export async function answerInSession(parts: Parts, visit: Visit): Promise<Answer> {
  const { setup, sessions, post } = parts;
  const { incoming } = visit;
  if (!["POST", "GET", "DELETE"].includes(incoming.httpMethod))
    return notAllowed("GET, POST, DELETE");
  if (incoming.method === "initialize") return open(parts, incoming);

  const session = sessions.find(incoming);
  if (!session) return noSession(incoming, setup.unknownSessionStatus);
  if (incoming.httpMethod === "POST") return post(session);
  if (incoming.httpMethod === "GET") return listen(parts, visit, session);
  sessions.end(session);
  return { status: 200, headers: {} };
}

async function open({ sessions, listeners, post }: Parts, incoming: Incoming): Promise<Answer> {
  const answer = await post();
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

function listen({ listeners, replays }: Parts, visit: Visit, session: Session): Answer {
  const { incoming } = visit;
  if (!incoming.headers.get("accept")?.includes("text/event-stream")) {
    return errorAnswer(406, null, {
      code: -32000,
      message: "Not Acceptable: Client must accept text/event-stream",
    });
  }
  const afresh = () => listeners.listenToSession(session.id, { incoming, signal: visit.wire });
  if (incoming.kind === "listen") return afresh();
  const message =
    "Bad Request: no stream can be resumed from this Last-Event-ID. Send the request again.";
  return (
    replays.resume(incoming, session.id, afresh) ??
    errorAnswer(400, null, { code: -32000, message })
  );
}
