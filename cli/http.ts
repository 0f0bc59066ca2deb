// Requests to Misfire itself. They use node:http, since fetch takes longer to load than Node to start.
import { once } from "node:events";
import type { Agent, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { describeError, UserError } from "./errors.ts";

/** Below any server's idle timeout, so that no request is sent on a socket that is closing. */
const IDLE_MS = 2000;

export interface Outgoing {
  method?: string;
  headers?: OutgoingHttpHeaders;
  body?: string | Uint8Array | undefined;
  signal?: AbortSignal;
}

export interface Answer {
  status: number;
  headers: IncomingMessage["headers"];
  body: string;
}

const agents: Record<string, Agent> = {};

/** Gives the response as soon as its headers have come. */
export async function send(url: URL, { body, ...options }: Outgoing): Promise<IncomingMessage> {
  // An import would read the module's WebSocket, and so load fetch after all.
  const http: typeof import("node:https") = createRequire(import.meta.url)(
    url.protocol === "https:" ? "node:https" : "node:http",
  );
  // The global agent's options have keep-alive, and the proxy of NODE_USE_ENV_PROXY.
  agents[url.protocol] ??= new http.Agent({ ...http.globalAgent.options, timeout: IDLE_MS });
  try {
    const request = http.request(url, { ...options, agent: agents[url.protocol] });
    // Node would send the body of a DELETE with no length.
    if (body !== undefined) request.setHeader("content-length", Buffer.byteLength(body));
    // Later failures show on the response.
    const [response] = await once(request.on("error", () => {}).end(body), "response");
    return response;
  } catch (error) {
    throw unreachable(url, error);
  }
}

/** Gives the whole response. */
export async function ask(url: URL, outgoing: Outgoing = {}): Promise<Answer> {
  const response = await send(url, outgoing);
  const body = await text(response).catch((error) => Promise.reject(unreachable(url, error)));
  return { status: response.statusCode ?? 0, headers: response.headers, body };
}

const unreachable = ({ origin }: URL, error: unknown) =>
  new UserError(`Cannot reach ${origin} (${describeError(error)}). Check that it is running.`);
