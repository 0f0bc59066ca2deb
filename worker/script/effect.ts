import type * as z from "zod";
import type { Answer, StreamItem } from "../protocol/answer.ts";
import type { Incoming, RequestId } from "../protocol/incoming.ts";
import type { Change } from "./change.ts";
import type { Point } from "./fields.ts";
import type { Framing } from "./framing.ts";
import type { Ask } from "./question.ts";
import type { CallContext } from "./responder.ts";

/** A stream that messages are sent on. */
export interface Listener {
  /** The request that opened it. */
  incoming: Incoming;
  signal: AbortSignal;
}

/** Messages for a listening stream. They are made only as that stream's client reads them. */
export type News = (listener: Listener) => AsyncIterable<StreamItem>;

/** The parts of a run that effects reach beyond their own response. */
export interface RunControls {
  /** Says whether there was anything to change. */
  change(change: Change): boolean;
  /** Sends messages on the run's listening streams. `news` is called once for each of them. */
  broadcast(news: News): void;
  /** Waits for the POST that answers a request that was sent on the listener's stream. */
  awaitReply(listener: Listener, id: RequestId, timeoutMs: number): Promise<unknown>;
}

export interface EffectContext extends CallContext {
  controls: RunControls;
  /** The effect has changed what the client is given, or when. Only then does it count as a fault. */
  strike(): void;
  /** How much more the effects of this request may inject and edit between them. */
  allowance: { messages: number; editBytes: number };
}

/** What an effect does, by the stage of the pipeline that asks. */
export interface Hooks {
  /** Runs when the exchange gets to that point. It may stall, or throw a `Cut`. */
  stop?: { at: Point; run(context: EffectContext): void | Promise<void> };
  /** Stands in for the healthy answer. */
  replace?(context: EffectContext, healthy: () => Promise<Answer>): Answer | Promise<Answer>;
  /** Changes the request before the healthy server sees it. */
  rewrite?(body: unknown, context: EffectContext): unknown;
  /** Changes the answer's messages. */
  alter?(answer: Answer, context: EffectContext): Answer;
  /** What it alters is the response itself. */
  editsResponse?: boolean;
  /** What it alters is a result, so it has nothing to do to an error. */
  needsResult?: boolean;
  /** It would keep an error of the healthy server from the client. */
  hidesErrors?: boolean;
  /** It can do nothing to an answer that has no body. */
  needsBody?: boolean;
  /** It can do nothing but on stdio. */
  needsProcess?: boolean;
  /** Put to the client by the healthy server, in place of the script's `server.ask`. */
  ask?: Ask;
  framing?: Framing;
  ignoreCancel?: boolean;
}

/** Joins an effect's schema to its behaviour, so that the registry needs to know neither. */
export const defineEffect = <S extends z.ZodObject>(
  schema: S,
  hooks: (effect: z.output<S>) => Hooks,
) => ({ schema, compile: (effect: unknown) => hooks(schema.parse(effect)) });
