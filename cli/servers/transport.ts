/** The one way in which a user's server is reached. */

import {
  isJSONRPCErrorResponse,
  type JSONRPCMessage,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { failWhenStreamEnds, failWithoutStream } from "../../clients/careful/no-answer.ts";
import { tryParse } from "../../core/json.ts";
import { remember } from "../secrets/mask.ts";
import { rewriteResponses } from "./rewrite-responses.ts";
import { collectCredentials, headersOf, type ServerTarget } from "./target.ts";
import { TreeTransport } from "./tree-transport.ts";

export interface TransportOptions {
  /** Sees each line of a process's stdout. */
  onLine?(line: string): void;
  onMessage?(message: JSONRPCMessage): void;
  /** Changes the text of each message of the server's before the client reads it. */
  rewrite?(text: string): string;
  /** What makes the HTTP requests. */
  fetch?: Fetch | undefined;
}

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;
type Transport = TreeTransport | StreamableHTTPClientTransport;

export async function transportTo(
  target: ServerTarget,
  options: TransportOptions,
): Promise<Transport> {
  const { onLine: online, onMessage: onmessage, rewrite } = options;
  collectCredentials(target, remember);
  if ("command" in target)
    return Object.assign(await TreeTransport.start(target), { online, onmessage, rewrite });
  const send = withMethodErrors(options.fetch ?? fetch);
  const transport = new StreamableHTTPClientTransport(new URL(target.url), {
    requestInit: { headers: headersOf(target) },
    fetch: failWithoutStream(rewrite ? rewriteResponses(send, rewrite) : send),
  });
  transport.onmessage = onmessage;
  failWhenStreamEnds(transport);
  return transport;
}

/** Of a server's process that has ended: how, and what it said. */
export function whyEnded(transport: Transport): string | undefined {
  if (!(transport instanceof TreeTransport) || !transport.ending) return undefined;
  const complaint = transport.lastComplaint();
  return `The process ${transport.ending}${complaint ? `, and said: ${complaint}` : ""}`;
}

/** 2026-07-28 sends "method not found" with a 404, which the official client takes for no answer. */
const withMethodErrors =
  (send: Fetch): Fetch =>
  async (url, init) => {
    const response = await send(url, init);
    if (response.status !== 404) return response;
    const message = tryParse(await response.clone().text());
    const isAnswer =
      isJSONRPCErrorResponse(message) &&
      message.id !== undefined &&
      message.error.code === ProtocolErrorCode.MethodNotFound;
    return isAnswer ? Response.json(message) : response;
  };
