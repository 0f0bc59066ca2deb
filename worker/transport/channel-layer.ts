import { asObject } from "../../core/json.ts";
import {
  type Answer,
  errorAnswer,
  jsonAnswer,
  type StreamItem,
  streamAnswer,
} from "../protocol/answer.ts";
import type { Connection } from "../protocol/connection.ts";
import { type Incoming, needsOpening, opensChannel } from "../protocol/incoming.ts";
import { sessionOf } from "../protocol/session.ts";
import { clip } from "../record/redact.ts";
import { valueAt } from "../script/pointer.ts";
import type { CallContext, Responder } from "../script/responder.ts";
import type { Setup } from "../script/setup.ts";
import { Mailbox } from "../server/mailbox.ts";

/** The answer to a request that should have come on a live channel, and has not. */
export function offChannel(incoming: Incoming, { sse }: Setup): Answer | undefined {
  const { connection, lostChannel, kind, id } = incoming;
  if (lostChannel) return errorAnswer(404, id, { code: -32001, message: "Session not found" });
  if (!sse || connection || kind === "oauth") return undefined;
  const headers = { allow: "GET", "content-type": "text/plain" };
  return { status: 405, headers, body: { text: "Method Not Allowed" } };
}

/** Serves the clients of channels from `server`, and leaves all others to `overHttp`. */
export const withChannels = (server: Responder, overHttp: Responder, setup: Setup): Responder => ({
  async answer(incoming, call) {
    const { connection } = incoming;
    if (!connection) return offChannel(incoming, setup) ?? overHttp.answer(incoming, call);
    if (opensChannel(incoming)) return { ...streamAnswer(idle(call.stall())), listening: true };
    if (incoming.kind === "process") return { status: 202, headers: {} };
    return addressed(await answerMessage(server, connection, incoming, call), incoming);
  },
});

async function* idle(signal: AbortSignal): AsyncGenerator<StreamItem> {
  yield { kind: "idle" };
  yield* new Mailbox<StreamItem>().read(signal);
}

/** A connection is one legacy session, so a new one has to be initialized again. */
async function answerMessage(
  server: Responder,
  connection: Connection,
  incoming: Incoming,
  call: CallContext,
): Promise<Answer> {
  const { era, method, id, client } = incoming;
  const session = era === "legacy" ? connection.session : undefined;
  if (era === "legacy" && !session && needsOpening(incoming)) {
    const message = "This connection has not been initialized. Send initialize first.";
    return errorAnswer(400, id, { code: -32600, message });
  }
  const answer = await server.answer(incoming, { ...call, session });
  const result = method === "initialize" ? valueAt(answer.body, "/json/result") : undefined;
  if (result)
    connection.session = sessionOf(connection.id, client && clip(client), incoming, result);
  return answer;
}

/** Over HTTP, a refusal reaches its sender with no id. On a channel it needs one, or must not be sent. */
function addressed(answer: Answer, { kind, id }: Incoming): Answer {
  if (answer.status < 400 || kind === "batch") return answer;
  if (kind !== "request") return { status: 202, headers: {} };
  return jsonAnswer(answer.status, { ...asObject(valueAt(answer.body, "/json")), id });
}
