// Requests to Misfire itself. Loading fetch would double the time of a command that uses a local
// server, so that one is reached with node:http.
import { once } from "node:events";
import type { Agent, IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { describeError, UserError } from "./errors.ts";

/** Below any server's idle timeout, so that no request is sent on a socket that is closing. */
const IDLE_MS = 2000;
/** A longer Retry-After is a daily limit, which nobody wants to sit out. */
const LONGEST_WAIT_S = 90;

export interface Outgoing<Body = string> {
  method?: string;
  headers?: Record<string, string>;
  body?: Body | undefined;
  signal?: AbortSignal;
}

export interface Answer {
  status: number;
  headers: IncomingMessage["headers"];
  body: string;
}

export const isLocal = ({ hostname }: URL): boolean =>
  ["127.0.0.1", "localhost", "[::1]"].includes(hostname);

/** Gives the whole response. A hosted copy may want fetch's proxy, redirects and compression. */
export const ask = (url: URL, outgoing: Outgoing = {}): Promise<Answer> =>
  (isLocal(url) ? askDirectly : askByFetch)(url, outgoing).catch(unreachable(url));

/** Gives the response as soon as its headers have come. */
export const send = (url: URL, outgoing: Outgoing<Uint8Array>): Promise<IncomingMessage> =>
  begin(url, outgoing).catch(unreachable(url));

/** How long a 429 asks us to wait, if that is a wait worth making. */
export function retryAfterMs({ status, headers }: Answer): number | undefined {
  const seconds = Number(headers["retry-after"] ?? Number.NaN);
  return status === 429 && seconds <= LONGEST_WAIT_S ? seconds * 1000 : undefined;
}

const unreachable = (url: URL) => (error: unknown) => {
  const cause = describeError(error);
  throw new UserError(`Cannot reach ${url.origin} (${cause}). Check that it is running.`);
};

async function askByFetch(url: URL, outgoing: Outgoing): Promise<Answer> {
  const response = await fetch(url, outgoing);
  const headers = Object.fromEntries(response.headers);
  return { status: response.status, headers, body: await response.text() };
}

async function askDirectly(url: URL, outgoing: Outgoing): Promise<Answer> {
  const response = await begin(url, outgoing);
  const { statusCode: status = 0, headers } = response;
  return { status, headers, body: await text(response) };
}

const agents: Record<string, Agent> = {};
const usedAt = new WeakMap<Socket, number>();

/** As `send`, for any server. It throws the error of the socket as it is. */
export async function begin(
  url: URL,
  { body, ...options }: Outgoing<string | Uint8Array>,
): Promise<IncomingMessage> {
  // An import would read the module's WebSocket, and so load fetch after all.
  const http: Pick<typeof import("node:http"), "Agent" | "request"> = createRequire(
    import.meta.url,
  )(url.protocol === "https:" ? "node:https" : "node:http");
  const agent = agents[url.protocol] ?? new http.Agent({ keepAlive: true });
  agents[url.protocol] = agent;
  // By the clock, since no timer runs while a test suite waits in spawnSync.
  for (const socket of Object.values(agent.freeSockets).flat())
    if (socket && Date.now() - (usedAt.get(socket) ?? 0) > IDLE_MS) socket.destroy();

  const request = http.request(url, { ...options, agent });
  // Node would send the body of a DELETE with no length.
  if (body !== undefined) request.setHeader("content-length", Buffer.byteLength(body));
  request.once("socket", (socket) => usedAt.set(socket, Date.now()));
  // Failures after the headers show on the response.
  request.on("error", () => {});
  const [response] = await once(request.end(body), "response");
  return response;
}
