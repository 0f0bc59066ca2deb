// The front's side of a run's URL. It uses node:http, since fetch takes longer to load than Node to start.
import { once } from "node:events";
import type { Agent, IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import type { ProcessEvent } from "../../worker/protocol/connection.ts";
import { describeError, UserError } from "../errors.ts";

const CONNECT_MS = 10_000;
/** Below any server's idle timeout, so that no message is sent on a socket that is closing. */
const IDLE_MS = 2000;

export interface Endpoint {
  /** An MCP URL of Misfire's. */
  url: URL;
  /** For a URL with no key. */
  token?: string;
}

/** The server would not start a process at that URL. */
export class Refused extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Link {
  /** What the process is to do, as lines of JSON. */
  orders: IncomingMessage;
  /** Gives Misfire's refusal, if it is one, as a JSON-RPC error. */
  send(key: string, message: Uint8Array | ProcessEvent): Promise<string | undefined>;
}

export async function openLink({ url, token }: Endpoint): Promise<Link> {
  // An import would read the module's WebSocket, and so load fetch after all.
  const http: Pick<typeof import("node:http"), "Agent" | "request"> = createRequire(
    import.meta.url,
  )(url.protocol === "https:" ? "node:https" : "node:http");
  const agent: Agent = new http.Agent({ keepAlive: true, timeout: IDLE_MS });
  const messages = `${url.origin}${url.pathname.replace(/\/$/, "")}/messages`;
  const headers = token ? { authorization: `Bearer ${token}` } : {};

  async function post(query: Record<string, string>, body?: Uint8Array): Promise<IncomingMessage> {
    const target = `${messages}?${new URLSearchParams(query)}`;
    const request = http.request(target, { method: "POST", agent, headers });
    const timer = setTimeout(() => request.destroy(new Error("no answer")), CONNECT_MS);
    try {
      const [response] = await once(request.end(body), "response");
      // Later failures show on the response.
      request.on("error", () => {});
      return response;
    } catch (error) {
      const cause = describeError(error);
      throw new UserError(`Cannot reach ${url.origin} (${cause}). Check that it is running.`);
    } finally {
      clearTimeout(timer);
    }
  }

  const orders = await post({ event: "stdio/start" });
  if (orders.headers["misfire-refused"])
    throw new Refused(orders.statusCode ?? 0, JSON.parse(await text(orders)).error.message);
  if (orders.headers["content-type"] !== "application/x-ndjson") {
    orders.destroy();
    throw new UserError(
      `${url.origin} answered ${orders.statusCode}, and not as Misfire does. Check the URL.`,
    );
  }
  return {
    orders,
    async send(sessionId, message) {
      const response = await (typeof message === "string"
        ? post({ sessionId, event: message })
        : post({ sessionId }, message));
      const body = await text(response);
      return response.headers["misfire-refused"] ? body : undefined;
    },
  };
}
