/**
 * The messages between a check and a server. The official client would repair or drop what is wrong
 * with them, and would refuse to send what a check must, so this speaks JSON-RPC itself.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { asObject, asString, type JsonObject, tryParse } from "../../../core/json.ts";
import { remember } from "../../secrets/mask.ts";
import { collectCredentials, headersOf, type ServerTarget } from "../../servers/target.ts";
import { Exchange, type Heard, type Manner, type Wire } from "./exchange.ts";
import { httpWire } from "./http.ts";
import { stdioWire } from "./stdio.ts";

const LARGE = 16 * 1024;
const MAX_WAITS = 3;
/** A server that floods its output must not fill our memory. */
const MAX_HEARD = 10_000;

export interface PeerOptions {
  target: ServerTarget;
  timeoutMs: number;
  /** How much longer rate limits may be waited out. A gate's conversations share it. */
  waits: { leftMs: number };
}

/** A request got no answer to judge. `busy` is a call that was still reporting progress. */
export class NoAnswer extends Error {
  readonly kind: "crash" | "hang" | "busy" | "limited" | "oversized" | "unauthorized";
  readonly exchange: Exchange;

  constructor(kind: NoAnswer["kind"], exchange: Exchange) {
    super(exchange.describe());
    this.kind = kind;
    this.exchange = exchange;
  }
}

export class Peer {
  /** All that was sent and heard since `forget`. */
  exchanges: Exchange[] = [];
  heard: Heard[] = [];
  readonly #options: PeerOptions;
  readonly #headersFor: (sent: JsonObject) => Record<string, string | undefined>;
  #wire: Wire | undefined;
  #lastNotification: string | undefined;
  /** What comes after a timeout is late, and not wrong. */
  #hasGivenUp = false;

  constructor(
    options: PeerOptions,
    headersFor: (sent: JsonObject) => Record<string, string | undefined>,
  ) {
    collectCredentials(options.target, remember);
    this.#options = options;
    this.#headersFor = headersFor;
  }

  /** It waits out a rate limit, and throws `NoAnswer` if the server is gone or stays silent. */
  async send(message: JsonObject, manner: Manner = {}): Promise<Exchange> {
    for (let waits = 0; ; waits++) {
      const exchange = await this.#sendOnce(message, manner);
      const waitMs = waitAskedIn(exchange, waits);
      if (waitMs === undefined) return this.#settled(exchange);
      this.#options.waits.leftMs -= waitMs;
      if (waits === MAX_WAITS || this.#options.waits.leftMs < 0)
        throw new NoAnswer("limited", exchange);
      await sleep(waitMs);
    }
  }

  forget(): void {
    [this.exchanges, this.heard] = [[], []];
  }

  /** Says whether a process exited by itself. The next message starts a new one. */
  async close(graceMs?: number): Promise<boolean> {
    const wire = this.#wire;
    this.#wire = undefined;
    return (await wire?.close(graceMs)) ?? true;
  }

  async #sendOnce(message: JsonObject, manner: Manner): Promise<Exchange> {
    this.#wire ??= await this.#connect();
    const exchange = new Exchange({ ...(!manner.http && { jsonrpc: "2.0" }), ...message }, manner);
    const limitMs = manner.listenMs ?? this.#options.timeoutMs;
    const signal = AbortSignal.timeout(Math.ceil(limitMs));
    const started = performance.now();
    if (!exchange.isRequest) this.#lastNotification = asString(message.method) ?? undefined;
    await this.#wire.send(exchange, signal);
    if (exchange.isRequest) this.#lastNotification = undefined;
    exchange.durationMs = Math.round(performance.now() - started);
    if (signal.aborted && !exchange.isOver)
      exchange.failure ??= { kind: "timeout", cause: `no answer in ${limitMs / 1000} s` };
    return exchange;
  }

  #settled(exchange: Exchange): Exchange {
    this.exchanges.push(exchange);
    const kind = whyUnanswered(exchange);
    this.#hasGivenUp = kind === "hang" || kind === "busy";
    if (kind) throw new NoAnswer(kind, exchange);
    return exchange;
  }

  async #connect(): Promise<Wire> {
    const { target } = this.#options;
    const hear = this.#hear.bind(this);
    if ("command" in target) return stdioWire(target, hear);
    const own = headersOf(target);
    return httpWire(
      new URL(target.url),
      ({ sent }) => ({ ...own, ...this.#headersFor(sent) }),
      hear,
    );
  }

  #hear(text: string, exchange: Exchange | undefined) {
    if (this.#hasGivenUp && !exchange) return;
    const message = asObject(tryParse(text));
    const during = exchange?.isRequest && !exchange.answer ? exchange : undefined;
    if (during && isAnswer(message, during)) during.answer = message;
    // The body of an HTTP error or of a notification's reply need not be a message.
    if (exchange && !(exchange.isRequest && (exchange.isHttpOk || !exchange.status))) return;
    const heard = { text, message, during, after: this.#lastNotification };
    if (this.heard.length < MAX_HEARD) {
      this.heard.push(heard);
      during?.heard.push(heard);
    }
    if ("method" in message && "id" in message) this.#reply(message);
  }

  /** A check declares no capability, so a ping is the one request that it serves. */
  #reply({ id, method }: JsonObject) {
    const error = { code: ProtocolErrorCode.MethodNotFound, message: "Method not found" };
    const reply = { jsonrpc: "2.0", id, ...(method === "ping" ? { result: {} } : { error }) };
    void this.#wire?.send(
      new Exchange(reply, {}),
      AbortSignal.timeout(Math.ceil(this.#options.timeoutMs)),
    );
  }
}

export const isResponse = (message: JsonObject): boolean =>
  !("method" in message) && ("result" in message || "error" in message || "jsonrpc" in message);

/** An id of the wrong type still tells which request is meant, and so does an HTTP response. */
function isAnswer(message: JsonObject, { sent, status, manner }: Exchange): boolean {
  if (!isResponse(message)) return false;
  if (status !== undefined || JSON.stringify(message.id)?.replaceAll('"', "") === `${sent.id}`)
    return true;
  return manner.mayBeUnreadable === true && (message.id ?? null) === null && "error" in message;
}

function whyUnanswered({ failure, manner, heard, sent }: Exchange): NoAnswer["kind"] | undefined {
  switch (failure?.kind) {
    case undefined:
      return undefined;
    case "gone":
      return "crash";
    case "oversized":
      return "oversized";
    case "dropped":
      // A server may hang up on a request that is large, or is no message.
      return manner.http || manner.listenMs || JSON.stringify(sent).length > LARGE
        ? undefined
        : "hang";
    case "timeout":
      if (manner.listenMs !== undefined) return undefined;
      return heard.some(({ message }) => message.method === "notifications/progress")
        ? "busy"
        : "hang";
  }
}

/** With no Retry-After, a 429 is waited out for 1, 2 and 4 seconds. */
function waitAskedIn({ status, headers }: Exchange, waits: number): number | undefined {
  const asked = headers["retry-after"];
  if (status !== 429 && !(status === 503 && asked)) return undefined;
  const ms = /^\d+$/.test(asked ?? "")
    ? Number(asked) * 1000
    : Date.parse(asked ?? "") - Date.now();
  return Number.isNaN(ms) ? 1000 * 2 ** waits : Math.max(0, ms);
}
