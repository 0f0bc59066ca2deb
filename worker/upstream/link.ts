import type { Facet } from "../../core/facets.ts";
import { parseAsWritten } from "../../core/numbers.ts";
import { Problem } from "../../core/problem.ts";
import type {
  Ending,
  FromBridge,
  Introduction,
  Listing,
  RpcError,
  Task,
  ToBridge,
} from "../../core/upstream-messages.ts";
import { ForwardedCall } from "./forwarded-call.ts";

/** The user's server has answered with this error. */
export class UpstreamError extends Error {
  constructor(readonly error: RpcError) {
    super(error.message);
  }
}

export const upstreamFailed = ({ message, timedOut }: { message: string; timedOut: boolean }) =>
  timedOut
    ? new Problem(504, "upstream_timeout", message)
    : new Problem(502, "upstream_failed", message);

/** An account's one socket to the bridge, which holds the connection to the user's server. */
export class UpstreamLink {
  /** Both are forgotten when they may have changed. */
  introduction: Introduction | undefined;
  tools: Listing | undefined;
  readonly #forwardedCalls = new Map<number, ForwardedCall>();
  #socket: Promise<WebSocket> | undefined;
  /** A client may hold a forwarded call's id over a restart, so the ids do not begin again. */
  #started = Date.now();

  constructor(
    private readonly bridge: Fetcher,
    private readonly secret: string,
    private readonly onChanged: (facet: Facet) => void,
  ) {}

  async introduce(signal: AbortSignal): Promise<Introduction> {
    this.introduction = await this.#complete<Introduction>({ do: "introduce" }, signal);
    return this.introduction;
  }

  async list(facet: Facet, signal: AbortSignal): Promise<Listing> {
    const listing = await this.#complete<Listing>({ do: "list", facet }, signal);
    if (facet === "tools") this.tools = listing;
    return listing;
  }

  start(task: Task, onReached?: () => void): ForwardedCall {
    const id = ++this.#started;
    const forwarded = new ForwardedCall(id, {
      send: (message) => this.#send(message),
      onReached,
      forget: () => this.#forwardedCalls.delete(id),
    });
    this.#forwardedCalls.set(id, forwarded);
    this.#send({ id, ...task });
    return forwarded;
  }

  /** The forwarded call of this id, if it is waiting for the answer to this question. */
  waiting(id: number, question: number): ForwardedCall | undefined {
    const forwarded = this.#forwardedCalls.get(id);
    return forwarded?.waitsOn === question ? forwarded : undefined;
  }

  async #complete<T>(task: Task, signal: AbortSignal): Promise<T> {
    const forwarded = this.start(task);
    try {
      for await (const event of forwarded.events.read(signal)) {
        if (event.is === "failure") throw upstreamFailed(event);
        if (event.is === "error") throw new UpstreamError(event.error);
        // The bridge is our own code, and gives each task its kind of result.
        if (event.is === "result") return event.result as T;
      }
      throw signal.reason;
    } finally {
      forwarded.end();
    }
  }

  #send(message: ToBridge) {
    this.#socket ??= this.#open();
    this.#socket.then((socket) => socket.send(JSON.stringify(message))).catch(() => this.#lost());
  }

  async #open(): Promise<WebSocket> {
    const headers = { upgrade: "websocket", authorization: this.secret };
    const { webSocket } = await this.bridge.fetch("http://bridge/", { headers });
    if (!webSocket) throw new Error("The bridge gave no socket");
    webSocket.addEventListener("message", ({ data }) => this.#receive(parseAsWritten(`${data}`)));
    webSocket.addEventListener("close", () => this.#lost());
    webSocket.accept();
    return webSocket;
  }

  #receive(message: FromBridge) {
    if (!("id" in message)) {
      if (message.is === "gone") this.introduction = undefined;
      if (message.is === "gone" || message.facet === "tools") this.tools = undefined;
      if (message.is === "changed") this.onChanged(message.facet);
      return;
    }
    this.#forwardedCalls.get(message.id)?.receive(message);
  }

  #lost() {
    this.#socket = undefined;
    const message = "Misfire lost its own way to the upstream. Try again.";
    const ending: Ending = { is: "failure", message, timedOut: false, reached: false };
    for (const forwarded of this.#forwardedCalls.values()) forwarded.receive(ending);
    this.#receive({ is: "gone" });
  }
}
