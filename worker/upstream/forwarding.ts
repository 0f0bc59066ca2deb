import { asObject, asString, type JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { metaKey } from "../../core/revisions.ts";
import { isEnding, type RpcError, type TaskEvent } from "../../core/upstream-messages.ts";
import { messageItem, type StreamItem } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { ownRequestId } from "../protocol/notifications.ts";
import { type Abilities, abilitiesOf } from "../protocol/session.ts";
import type { CallContext } from "../script/responder.ts";
import { BLANK } from "../server/blank.ts";
import { QUESTION_KEY } from "../server/conversation.ts";
import type { HealthyServer } from "../server/healthy-server.ts";
import { fitToListing } from "../server/tool-result.ts";
import type { ForwardedCall } from "./forwarded-call.ts";
import { type UpstreamLink, upstreamFailed } from "./link.ts";

type Question = Extract<TaskEvent, { is: "question" }>;

interface Parts {
  link: UpstreamLink;
  healthy: HealthyServer;
  runId: string;
  call: CallContext;
}

const STALE_STATE: RpcError = {
  code: -32602,
  message:
    "The request of this requestState has ended, or has had its answer already. To run its tool anew, send it with none.",
};

/** Takes a client's request to the user's server, and all that comes of it back, in the client's era. */
export class Forwarding {
  readonly #incoming: Incoming;

  constructor(private readonly parts: Parts) {
    this.#incoming = parts.call.values.incoming;
  }

  /** Gives the healthy server's `response` if it is whole, or else fills its blank. */
  async *complete(request: JsonObject, response: JsonObject): AsyncGenerator<StreamItem> {
    const { [BLANK]: blank, ...frame } = asObject(response.result);
    const respond = (outcome: JsonObject): StreamItem => ({
      kind: "response",
      payload: { json: { jsonrpc: "2.0", id: response.id, ...outcome } },
    });
    if (blank === undefined) return yield { kind: "response", payload: { json: response } };

    const signal = this.parts.call.stall();
    signal.throwIfAborted();
    const forwarded = this.#forwardedFor(request, asObject(blank));
    if (!forwarded) return yield respond({ error: STALE_STATE });
    forwarded.workFor(this.parts.call);
    if (this.parts.call.needsWhole) await forwarded.spoken;
    const { progressToken } = asObject(asObject(request.params)._meta);

    for await (const event of forwarded.events.read(signal)) {
      if (isEnding(event)) forwarded.end();
      if (event.is === "refusal") throw event.problem;
      if (event.is === "failure") throw upstreamFailed(event);
      if (event.is === "error") return yield respond({ error: event.error });
      if (event.is === "result") {
        const result = this.#fit(frame, asObject(event.result), request);
        return yield respond({ result });
      }
      if (event.is === "item") yield event.item;
      if (event.is === "progress" && progressToken !== undefined) {
        const params = { ...event.progress, progressToken };
        yield messageItem({ jsonrpc: "2.0", method: "notifications/progress", params });
      }
      if (event.is === "question" && this.#canAsk(event, forwarded)) {
        if (this.#incoming.era === "legacy") this.#askOnStream(event, forwarded, signal);
        else {
          forwarded.waitsOn = event.question;
          return yield respond({ result: this.#inputRequired(event, forwarded, frame) });
        }
      }
    }
    throw signal.reason;
  }

  /** A new one, or that which this leg continues, if that is still waiting for it. */
  #forwardedFor({ method, params }: JsonObject, replacing: JsonObject): ForwardedCall | undefined {
    const { link, healthy, runId, call } = this.parts;
    const { waiting } = healthy.roundTrips.unseal(this.#incoming) ?? {};
    if (waiting) {
      const forwarded = link.waiting(waiting.forwarded, waiting.question);
      const result = asObject(asObject(params).inputResponses)[QUESTION_KEY];
      if (forwarded && result !== undefined) call.report("answer");
      forwarded?.reply(
        waiting.question,
        result === undefined
          ? unanswered("came back with no answer")
          : { result: asObject(result) },
      );
      return forwarded;
    }
    const given = asObject(params);
    const onReached = () => method === "tools/call" && call.executed(`${given.name}`);
    const own = { ...withoutProtocol(given), ...replacing };
    return link.start({ do: "forward", runId, method: `${method}`, params: own }, onReached);
  }

  /** `frame` has the fields that the client's era wants in any result. */
  #fit(frame: JsonObject, result: JsonObject, { method, params }: JsonObject): JsonObject {
    const { healthy, call } = this.parts;
    const { content: _, _meta, ...ofEra } = frame;
    const meta = { ...asObject(_meta), ...asObject(result._meta) };
    const fitted = { ...ofEra, ...result, ...(Object.keys(meta).length > 0 && { _meta: meta }) };
    const tool = method === "tools/call" ? healthy.lists.tool(asObject(params).name) : undefined;
    const own = result.structuredContent;
    if (tool?.structured) {
      const report = { scenarioId: healthy.scenarioId, invocation: call.values.invocation };
      return { ...fitted, structuredContent: { ...asObject(own), ...report } };
    }
    if (!tool || own === undefined) return fitted;
    return { ...fitted, structuredContent: fitToListing(own, { tool, values: call.values }) };
  }

  /** If the client cannot take the question, the user's server is told so. */
  #canAsk({ question, method, params }: Question, forwarded: ForwardedCall): boolean {
    const { era, kind, meta } = this.#incoming;
    const declared =
      era === "modern"
        ? abilitiesOf(meta[metaKey("clientCapabilities")])
        : this.parts.call.session?.abilities;
    const able = kind === "request" && declared?.[abilityFor(method, params)] === true;
    if (able) this.parts.call.report("question");
    else forwarded.reply(question, unanswered(`has not declared that it takes ${method}`, -32601));
    return able;
  }

  #askOnStream(
    { question, method, params }: Question,
    forwarded: ForwardedCall,
    signal: AbortSignal,
  ) {
    const id = ownRequestId();
    const listener = { incoming: this.#incoming, signal };
    this.parts.healthy.awaitReply(listener, id, limits.exchangeMs).then(
      (reply) => {
        const { result, error } = asObject(reply?.exactBody);
        const message = asString(asObject(error).message) ?? "The client gave no answer.";
        forwarded.reply(
          question,
          result === undefined
            ? { error: { code: -32603, ...asObject(error), message } }
            : { result: asObject(result) },
        );
      },
      // The request has ended, which cancels the forwarded call.
      () => {},
    );
    forwarded.events.push({
      is: "item",
      item: messageItem({ jsonrpc: "2.0", id, method, params }),
    });
  }

  #inputRequired(
    { question, method, params }: Question,
    { id }: ForwardedCall,
    { _meta }: JsonObject,
  ) {
    const { healthy, call } = this.parts;
    return {
      _meta,
      resultType: "input_required",
      inputRequests: { [QUESTION_KEY]: { method, params } },
      requestState: healthy.roundTrips.seal(call.values, undefined, 1, { forwarded: id, question }),
    };
  }
}

const unanswered = (why: string, code = -32603) => ({
  error: { code, message: `The client ${why}.` },
});

function abilityFor(method: string, { mode }: JsonObject): keyof Abilities {
  if (method === "elicitation/create") return mode === "url" ? "url" : "form";
  return method === "roots/list" ? "roots" : "sampling";
}

/** Leaves out what belongs to the client's own connection. The bridge has one of its own. */
function withoutProtocol(params: JsonObject): JsonObject {
  const { _meta, requestState, inputResponses, task, ...rest } = params;
  const passed = Object.entries(asObject(_meta)).filter(
    ([key]) => key !== "progressToken" && !key.startsWith("io.modelcontextprotocol/"),
  );
  return passed.length > 0 ? { ...rest, _meta: Object.fromEntries(passed) } : rest;
}
