import { setTimeout as sleep } from "node:timers/promises";
import { asObject, type JsonObject } from "../../core/json.ts";
import type { ForwardedCall } from "./forwarded-call.ts";
import { asThrown } from "./verbatim.ts";

/** The official client has the same two. Its own loop would drop parts of the answers. */
const MAX_ROUNDS = 10;
const PAUSE_MS = 250;

/**
 * A modern server asks its questions in a result of the type `input_required`. This puts them to
 * the client, and sends the request again with the answers, until the result is final.
 */
export async function completeRoundTrips(
  forwarded: ForwardedCall,
  send: (more: JsonObject) => Promise<JsonObject>,
): Promise<JsonObject> {
  const { signal } = forwarded;
  async function answer([key, question]: [string, unknown]) {
    const { method, params } = asObject(question);
    const reply = await forwarded.ask(`${method}`, asObject(params));
    signal.throwIfAborted();
    if ("error" in reply) throw asThrown(reply.error);
    return [key, reply.result];
  }

  let result = await send({});
  for (let round = 0; result.resultType === "input_required"; round++) {
    if (round === MAX_ROUNDS) throw new Error(`It still wants input after ${MAX_ROUNDS} rounds`);
    const answers = await Promise.all(Object.entries(asObject(result.inputRequests)).map(answer));
    if (answers.length === 0) await sleep(PAUSE_MS, undefined, { signal });
    const inputResponses = answers.length > 0 ? Object.fromEntries(answers) : undefined;
    result = await send({ requestState: result.requestState, inputResponses });
  }
  return result;
}
