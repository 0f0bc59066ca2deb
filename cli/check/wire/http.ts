/** Streamable HTTP with nothing in between. fetch would hide redirects, and cannot set Host. */

import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { byteSize } from "../../../core/limits.ts";
import { describeError } from "../../errors.ts";
import { begin } from "../../http.ts";
import { MAX_CHARACTERS } from "../../process/lines.ts";
import type { Exchange, Listener, Wire } from "./exchange.ts";

const MAX_REDIRECTS = 3;
const DEFAULT_RETRY_MS = 1000;
const DYING_MS = 200;
const CONNECT_MS = 5000;

class Oversized extends Error {}

type Headers = Record<string, string | undefined>;

/** `headersFor` gives the headers that a sound client would send. */
export function httpWire(
  url: URL,
  headersFor: (exchange: Exchange) => Headers,
  hear: Listener,
): Wire {
  async function send(exchange: Exchange, signal: AbortSignal) {
    const { manner, sent } = exchange;
    const {
      method,
      url: to = url,
      body,
    } = manner.http ?? { method: "POST", body: JSON.stringify(sent) };
    const headers = {
      accept: method === "GET" ? "text/event-stream" : "application/json, text/event-stream",
      "content-type": body === undefined ? undefined : "application/json",
      ...headersFor(exchange),
      ...manner.headers,
    };
    const response = await request(to, { method, headers, body, signal });
    exchange.status = response.statusCode;
    exchange.headers = response.headers;
    if (exchange.mediaType !== "text/event-stream") {
      for await (const chunk of chunksOf(response)) exchange.body += chunk;
      if (exchange.body.trim()) hear(exchange.body, exchange);
      return;
    }

    // Before 2026-07-28, a server may close a stream whose events have ids, and finish it on a GET.
    let retryMs = DEFAULT_RETRY_MS;
    const onRetry = (ms: number) => {
      retryMs = ms;
    };
    await readEvents(response, exchange, onRetry);
    while (
      exchange.isRequest &&
      !exchange.answer &&
      !exchange.isOver &&
      exchange.eventIds.length > 0
    ) {
      await sleep(retryMs, undefined, { signal });
      const resuming = {
        ...headers,
        accept: "text/event-stream",
        "content-type": undefined,
        "mcp-session-id":
          `${exchange.headers["mcp-session-id"] ?? ""}` || headersFor(exchange)["mcp-session-id"],
        "last-event-id": exchange.eventIds.at(-1),
      };
      const resumed = await request(url, { method: "GET", headers: resuming, signal });
      if (resumed.statusCode !== 200) return void resumed.destroy();
      await readEvents(resumed, exchange, onRetry);
    }
  }

  async function readEvents(
    response: IncomingMessage,
    exchange: Exchange,
    onRetry: (ms: number) => void,
  ) {
    const parser = createParser({
      onRetry,
      onEvent({ id, event = "message", data }) {
        if (id) exchange.eventIds.push(id);
        if (event === "message" && data.trim()) hear(data, exchange);
      },
    });
    if (exchange.isOver) return void response.destroy();
    for await (const chunk of chunksOf(response)) {
      parser.feed(chunk);
      if (exchange.isOver) return;
    }
  }

  return {
    send: (exchange, signal) =>
      send(exchange, signal).catch(async (error) => {
        if (signal.aborted) return;
        const kind =
          error instanceof Oversized ? "oversized" : (await isListening(url)) ? "dropped" : "gone";
        exchange.failure = { kind, cause: `no answer (${describeError(error)})` };
      }),
    close: async () => true,
  };
}

/** A process that is dying may keep its port for a moment. */
async function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  await sleep(DYING_MS);
  const socket = connect(
    Number(port || (protocol === "https:" ? 443 : 80)),
    hostname.replace(/[[\]]/g, ""),
  );
  return once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_MS) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

interface Request {
  method: string;
  headers: Headers;
  body?: string | undefined;
  signal: AbortSignal;
}

/** It follows a redirect only within the origin, since the headers may hold credentials. */
async function request(url: URL, outgoing: Request, redirects = 0): Promise<IncomingMessage> {
  const given = Object.entries(outgoing.headers).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value]],
  );
  // On a connection of its own, a request cannot fail for what the one before it did.
  const headers = { ...Object.fromEntries(given), connection: "close" };
  const response = await begin(url, { ...outgoing, headers });
  const {
    statusCode: status = 0,
    headers: { location = "" },
  } = response;
  const next = URL.parse(location, url.href);
  const keepsRequest = [307, 308, ...(outgoing.method === "GET" ? [301, 302, 303] : [])];
  if (!keepsRequest.includes(status) || next?.origin !== url.origin || redirects === MAX_REDIRECTS)
    return response;
  response.destroy();
  return request(next, outgoing, redirects + 1);
}

async function* chunksOf(response: IncomingMessage): AsyncGenerator<string> {
  let length = 0;
  for await (const chunk of response.setEncoding("utf8")) {
    length += chunk.length;
    if (length > MAX_CHARACTERS)
      throw new Oversized(
        `the response has more than ${byteSize(MAX_CHARACTERS)}, which is too long to read`,
      );
    yield chunk;
  }
}
