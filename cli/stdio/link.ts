// The stdio process's side of a run's URL.
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { ProcessEvent } from "../../core/stdio-orders.ts";
import { UserError } from "../errors.ts";
import { send } from "../http.ts";

const CONNECT_MS = 10_000;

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
  const messages = `${url.origin}${url.pathname.replace(/\/$/, "")}/messages`;
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};

  async function post(query: Record<string, string>, body?: Uint8Array): Promise<IncomingMessage> {
    const target = new URL(`${messages}?${new URLSearchParams(query)}`);
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(new Error("no answer")), CONNECT_MS);
    try {
      return await send(target, { method: "POST", headers, body, signal: patience.signal });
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
