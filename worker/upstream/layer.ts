import { FACETS } from "../../core/facets.ts";
import { asObject, type JsonObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import { Problem } from "../../core/problem.ts";
import {
  type Answer,
  asStream,
  itemsOf,
  jsonAnswer,
  jsonOf,
  messageItem,
} from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { CallContext, Responder } from "../script/responder.ts";
import type { HealthyServer } from "../server/healthy-server.ts";
import { Forwarding } from "./forwarding.ts";
import { UpstreamError, type UpstreamLink } from "./link.ts";
import { noUpstream } from "./script.ts";

/**
 * Has the user's own server do a run's work. The healthy server still checks each request and
 * pages the lists. Where the answer is the user's server's to give, it leaves a blank, filled here.
 */
export const withUserServer = (
  link: UpstreamLink | undefined,
  healthy: HealthyServer,
  runId: string,
): Responder => ({
  async answer(incoming, call) {
    if (incoming.kind !== "request" && incoming.kind !== "batch")
      return healthy.answer(incoming, call);
    if (!link) throw noUpstream(502);
    try {
      await stock(link, healthy, incoming, call);
    } catch (error) {
      if (error instanceof UpstreamError)
        return jsonAnswer(200, { jsonrpc: "2.0", id: incoming.id, error: error.error });
      throw error;
    }
    const checked = await healthy.answer(incoming, call);
    const forwarding = new Forwarding({ link, healthy, runId, call });
    return incoming.kind === "batch"
      ? fillBatch(checked, incoming, forwarding)
      : fill(checked, incoming, forwarding, call);
  },
});

/** A list is fetched for each request of it, since a server may change one and tell nobody. */
async function stock(
  link: UpstreamLink,
  healthy: HealthyServer,
  { body }: Incoming,
  call: CallContext,
) {
  const methods = [body].flat().map((message) => asObject(message).method);
  healthy.introduction = link.introduction ?? (await link.introduce(call.stall()));
  for (const facet of FACETS) {
    if (methods.includes(`${facet}/list`))
      healthy.lists.stock(facet, await link.list(facet, call.stall()));
  }
  if (!methods.includes("tools/call")) return;
  try {
    healthy.lists.stock("tools", link.tools ?? (await link.list("tools", call.stall())));
  } catch (error) {
    // A tool may work though its list does not.
    if (!(error instanceof UpstreamError)) throw error;
  }
}

/** The answer is JSON, unless progress or a question comes before the response. */
async function fill(
  checked: Answer,
  { exactBody }: Incoming,
  forwarding: Forwarding,
  call: CallContext,
): Promise<Answer> {
  if (checked.listening || (!checked.body && !checked.stream)) return checked;
  async function* filled() {
    for await (const item of itemsOf(checked)) {
      if (item.kind !== "response") yield item;
      else yield* forwarding.complete(asObject(exactBody), asObject(jsonOf(item.payload)));
    }
  }
  const items = filled();
  const { value: first } = await items.next();
  if (first?.kind === "response" && !checked.stream) return { ...checked, body: first.payload };
  async function* all() {
    if (first) yield first;
    try {
      yield* items;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      // It is no response to the effects, which would alter it into something like a fault.
      yield messageItem(call.refuse(error));
    }
  }
  return asStream(checked, all());
}

/** A batch has one JSON answer, so its progress is dropped and nothing can be asked. */
async function fillBatch(checked: Answer, { exactBody }: Incoming, forwarding: Forwarding) {
  const responses = checked.body && jsonOf(checked.body);
  if (responses === undefined) return checked;
  const requests = [exactBody].flat().map(asObject);
  const complete = async (response: JsonObject) => {
    const request =
      requests.find(({ id, method }) => method && withPlainNumbers(id) === response.id) ?? {};
    for await (const item of forwarding.complete(request, response))
      if (item.kind === "response") return jsonOf(item.payload);
    return response;
  };
  const filled = await Promise.all([responses].flat().map(asObject).map(complete));
  return { ...checked, body: { json: Array.isArray(responses) ? filled : filled[0] } };
}
