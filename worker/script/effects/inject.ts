import * as z from "zod";
import { asObject, isObject, tryParse } from "../../json.ts";
import { limits } from "../../limits.ts";
import { asStream, itemsOf, messageItem, type StreamItem } from "../../protocol/answer.ts";
import { isRequestId } from "../../protocol/incoming.ts";
import { addressTo, mayBeSent } from "../../protocol/notifications.ts";
import { randomId } from "../../seal.ts";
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

export const inject = defineEffect(schema, (effect) => ({
  bend(answer, context) {
    const { values, controls, stall } = context;
    // A listening stream that is only now opening has missed a broadcast, so it is served here.
    if (effect.on === "listen" && !answer.listening) {
      controls.broadcast((listener) => messages(effect, context, listener));
      return answer;
    }
    const listener = { incoming: values.incoming, signal: stall() };
    async function* items() {
      let injected = false;
      for await (const item of itemsOf(answer)) {
        if (item.kind !== "message") {
          yield* messages(effect, context, listener, responseOf(item));
          injected = true;
        }
        yield item;
      }
      if (!injected) yield* messages(effect, context, listener);
    }
    return asStream(answer, items());
  },
}));

function responseOf(item: StreamItem): unknown {
  if (item.kind === "idle") return undefined;
  return "json" in item.payload ? item.payload.json : tryParse(item.payload.text);
}

async function* messages(
  effect: Inject,
  { values, controls, allowance, report }: EffectContext,
  listener: Listener,
  response?: unknown,
): AsyncGenerator<StreamItem> {
  const { incoming, signal } = listener;
  const count = effect.count === "always" ? limits.injectedMessages : effect.count;
  for (let index = 1; index <= count; index++) {
    const rendered = render(effect.message, { ...values, response, index, count });
    const message = addressTo(incoming, complete(rendered, effect.awaitReply));
    // A message that is held back still takes its time, so that a script's timing is the same.
    if (effect.force || mayBeSent(message, incoming)) {
      if (allowance.messages === 0) return;
      allowance.messages -= 1;
      report("injection");
      const { id } = asObject(message);
      const awaited = effect.awaitReply && isRequestId(id);
      if (awaited) report("question");
      const reply =
        awaited && controls.awaitReply(listener, id, effect.replyTimeoutMs).catch(() => {});
      yield messageItem(message);
      await reply;
    }
    if (effect.intervalMs > 0) await sleep(effect.intervalMs, signal);
  }
}

function complete(message: unknown, needsId: boolean): unknown {
  if (!isObject(message)) return message;
  return { jsonrpc: "2.0", ...(needsId && { id: `misfire-${randomId()}` }), ...message };
}
