import * as z from "zod";
import { asObject, isObject, weightOf } from "../../../core/json.ts";
import { limits } from "../../../core/limits.ts";
import { asStream, itemsOf, jsonOf, messageItem, type StreamItem } from "../../protocol/answer.ts";
import { type Incoming, isRequestId } from "../../protocol/incoming.ts";
import { addressTo, mayBeSent, ownRequestId } from "../../protocol/notifications.ts";
import { sleep } from "../../sleep.ts";
import { defineEffect, type EffectContext, type Listener } from "../effect.ts";
import { countOrAlways, milliseconds } from "../fields.ts";
import { render } from "../template.ts";

const schema = z
  .strictObject({
    effect: z.literal("inject"),
    message: z.unknown().nonoptional().describe('A JSON-RPC message. "jsonrpc" may be left out.'),
    count: countOrAlways(limits.injectedMessages).default(1),
    intervalMs: milliseconds.default(0).describe("The pause after each message."),
    on: z.enum(["response", "listen"]).default("response"),
    awaitReply: z.boolean().default(false),
    replyTimeoutMs: milliseconds.default(60_000),
    force: z.boolean().default(false).describe("Send it even where the protocol forbids it."),
  })
  .describe("Sends extra messages before the response, or on the listening streams.");

type Inject = z.output<typeof schema>;

/** The methods that a server sends as requests, so with an id. */
export const REQUESTS =
  /^(ping|roots\/list|sampling\/createMessage|elicitation\/create|tasks\/\w+)$/;

export const inject = defineEffect(schema, (effect) => ({
  alter(answer, context) {
    const { incoming } = context.values;
    // A listening stream that is only now opening has missed a broadcast, so it is served here.
    if (effect.on === "listen" && !answer.listening) {
      context.controls.broadcast((listener) => messages(effect, context, listener));
      return answer;
    }
    // With nothing to send and no time to take, even making a stream of the answer would be a change.
    const first = messageAt(1, effect, context, incoming, answer.body && jsonOf(answer.body));
    if (first === undefined && effect.intervalMs === 0 && !answer.stream) return answer;

    const listener = { incoming, signal: context.stall() };
    async function* items() {
      let injected = false;
      for await (const item of itemsOf(answer)) {
        if (item.kind !== "message") {
          const response = item.kind === "response" ? jsonOf(item.payload) : undefined;
          yield* messages(effect, context, listener, response);
          injected = true;
        }
        yield item;
      }
      if (!injected) yield* messages(effect, context, listener);
    }
    return asStream(answer, items());
  },
}));

const countOf = ({ count }: Inject) => (count === "always" ? limits.injectedMessages : count);

async function* messages(
  effect: Inject,
  context: EffectContext,
  listener: Listener,
  response?: unknown,
): AsyncGenerator<StreamItem> {
  const { controls, allowance, report, strike } = context;
  for (let index = 1; index <= countOf(effect); index++) {
    const message = messageAt(index, effect, context, listener.incoming, response);
    if (message !== undefined) {
      if (allowance.messages === 0) return;
      allowance.messages -= 1;
      if (effect.on === "response") context.holds(weightOf(message));
      strike();
      report("injection");
      const { id } = asObject(message);
      const awaited = effect.awaitReply && isRequestId(id);
      if (awaited) report("question");
      const reply =
        awaited && controls.awaitReply(listener, id, effect.replyTimeoutMs).catch(() => {});
      yield messageItem(message);
      await reply;
    } else if (effect.intervalMs === 0) {
      return;
    } else if (effect.on === "response") {
      // A message that is held back still takes its time, so that a script's timing is the same.
      strike();
    }
    if (effect.intervalMs > 0) await sleep(effect.intervalMs, listener.signal);
  }
}

/** The message at a place from 1, or undefined if the protocol forbids it on the stream of `to`. */
function messageAt(
  index: number,
  effect: Inject,
  { values }: EffectContext,
  to: Incoming,
  response: unknown,
): unknown {
  const rendered = render(effect.message, { ...values, response, index, count: countOf(effect) });
  const message = addressTo(to, complete(rendered, effect.awaitReply));
  return effect.force || mayBeSent(message, to) ? message : undefined;
}

function complete(message: unknown, awaited: boolean): unknown {
  if (!isObject(message)) return message;
  const isRequest = awaited || REQUESTS.test(String(message.method));
  return { jsonrpc: "2.0", ...(isRequest && { id: ownRequestId() }), ...message };
}
