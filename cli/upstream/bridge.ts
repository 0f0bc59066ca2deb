import { type Request, Response, type WebSocket, WebSocketPair } from "miniflare";
import { asObject, deeperThan } from "../../core/json.ts";
import { byteSize, limits } from "../../core/limits.ts";
import { parseAsWritten, withPlainNumbers } from "../../core/numbers.ts";
import type { FromBridge, Task, TaskEvent, ToBridge } from "../../core/upstream-messages.ts";
import type { UpstreamOptions } from "../local/options.ts";
import { parseTarget } from "../servers/target.ts";
import { ForwardedCall } from "./forwarded-call.ts";
import { UserServer } from "./user-server.ts";
import { TOO_DEEP } from "./verbatim.ts";

const DEFAULT_TIMEOUT_S = 60;

/** What the Worker's `UPSTREAM` binding leads to. It alone knows the user's server and its credentials. */
export class Bridge {
  readonly #server: UserServer;
  readonly #secret: string;
  readonly #timeoutMs: number;
  readonly #onForward: UpstreamOptions["onForward"];
  readonly #onEnding: UpstreamOptions["onEnding"];
  readonly #sockets = new Map<WebSocket, Map<number, ForwardedCall>>();

  constructor(
    target: NonNullable<UpstreamOptions["upstream"]>,
    options: UpstreamOptions,
    secret: string,
  ) {
    this.#secret = secret;
    this.#timeoutMs = (options.upstreamTimeout ?? DEFAULT_TIMEOUT_S) * 1000;
    this.#onForward = options.onForward;
    this.#onEnding = options.onEnding;
    const parsed = typeof target === "string" ? parseTarget(target) : target;
    this.#server = new UserServer(parsed, this.#timeoutMs, (news) => {
      for (const socket of this.#sockets.keys()) this.#send(socket, news);
    });
  }

  /** Miniflare serves it on a port that other programs of this machine can reach. */
  accept(request: Request): Response {
    if (request.headers.get("authorization") !== this.#secret)
      return new Response(null, { status: 403 });
    const { 0: theirs, 1: socket } = new WebSocketPair();
    const forwardedCalls = new Map<number, ForwardedCall>();
    this.#sockets.set(socket, forwardedCalls);
    socket.addEventListener("message", ({ data }) => {
      const { id, ...message }: ToBridge = parseAsWritten(`${data}`);
      if (message.do === "cancel")
        forwardedCalls.get(id)?.end("The client has cancelled the request");
      else if (message.do === "reply")
        forwardedCalls.get(id)?.reply(message.question, message.reply);
      else void this.#carryOut(socket, forwardedCalls, id, message);
    });
    socket.addEventListener("close", () => this.#forget(socket));
    socket.accept();
    return new Response(null, { status: 101, webSocket: theirs });
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets.keys()) this.#forget(socket);
    await this.#server.close();
  }

  async #carryOut(
    socket: WebSocket,
    forwardedCalls: Map<number, ForwardedCall>,
    id: number,
    task: Task,
  ) {
    const tell = (event: TaskEvent) => this.#send(socket, { id, ...event });
    const forwarded = new ForwardedCall(task, this.#timeoutMs, tell);
    forwardedCalls.set(id, forwarded);
    if (task.do === "forward")
      this.#onForward?.({ ...task, params: asObject(withPlainNumbers(task.params)) });
    const ending = await this.#server.carryOut(forwarded);
    forwardedCalls.delete(id);
    forwarded.end("It has been answered");
    this.#onEnding?.(task, ending);
    tell(ending);
  }

  #send(socket: WebSocket, message: FromBridge): void {
    if (!this.#sockets.has(socket)) return;
    const text = deeperThan(message, limits.upstreamDepth) ? undefined : JSON.stringify(message);
    if (text && Buffer.byteLength(text) <= limits.upstreamBytes) socket.send(text);
    else if ("id" in message) {
      const what = text ? `more than ${byteSize(limits.upstreamBytes)} in one message` : TOO_DEEP;
      this.#send(socket, {
        id: message.id,
        is: "failure",
        message: `The server ${this.#server.name} sent ${what}. Ask it for less.`,
        timedOut: false,
        reached: true,
      });
      this.#sockets.get(socket)?.get(message.id)?.end("It sent too large a message");
    }
  }

  #forget(socket: WebSocket) {
    for (const forwarded of this.#sockets.get(socket)?.values() ?? [])
      forwarded.end("Misfire is stopping");
    this.#sockets.delete(socket);
  }
}
