import { type Request, Response, type WebSocket, WebSocketPair } from "miniflare";
import { byteSize, limits } from "../../worker/limits.ts";
import type { FromBridge, Task, TaskEvent, ToBridge } from "../../worker/upstream/messages.ts";
import type { UpstreamOptions } from "../local/options.ts";
import { parseTarget } from "../servers/target.ts";
import { Errand } from "./errand.ts";
import { UserServer } from "./user-server.ts";

const DEFAULT_TIMEOUT_S = 60;

/** What the Worker's `UPSTREAM` binding leads to. It alone knows the user's server and its credentials. */
export class Bridge {
  readonly #server: UserServer;
  readonly #secret: string;
  readonly #timeoutMs: number;
  readonly #onForward: UpstreamOptions["onForward"];
  readonly #sockets = new Map<WebSocket, Map<number, Errand>>();

  constructor(
    target: NonNullable<UpstreamOptions["upstream"]>,
    options: UpstreamOptions,
    secret: string,
  ) {
    this.#secret = secret;
    this.#timeoutMs = (options.upstreamTimeout ?? DEFAULT_TIMEOUT_S) * 1000;
    this.#onForward = options.onForward;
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
    const errands = new Map<number, Errand>();
    this.#sockets.set(socket, errands);
    socket.addEventListener("message", ({ data }) => {
      const { id, ...message }: ToBridge = JSON.parse(`${data}`);
      if (message.do === "cancel") errands.get(id)?.end("The client has cancelled the request");
      else if (message.do === "reply") errands.get(id)?.reply(message.question, message.reply);
      else void this.#carryOut(socket, errands, id, message);
    });
    socket.addEventListener("close", () => this.#forget(socket));
    socket.accept();
    return new Response(null, { status: 101, webSocket: theirs });
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets.keys()) this.#forget(socket);
    await this.#server.close();
  }

  async #carryOut(socket: WebSocket, errands: Map<number, Errand>, id: number, task: Task) {
    const tell = (event: TaskEvent) => this.#send(socket, { id, ...event });
    const errand = new Errand(task, this.#timeoutMs, tell);
    errands.set(id, errand);
    if (task.do === "forward") this.#onForward?.(task);
    const ending = await this.#server.carryOut(errand);
    errands.delete(id);
    errand.end("It has been answered");
    tell(ending);
  }

  #send(socket: WebSocket, message: FromBridge): void {
    if (!this.#sockets.has(socket)) return;
    const text = JSON.stringify(message);
    if ("id" in message && Buffer.byteLength(text) > limits.upstreamBytes) {
      const why = `The upstream ${this.#server.name} sent more than ${byteSize(limits.upstreamBytes)} in one message. Ask it for less.`;
      this.#send(socket, {
        id: message.id,
        is: "failure",
        message: why,
        timedOut: false,
        reached: true,
      });
      this.#sockets.get(socket)?.get(message.id)?.end("It sent too large a message");
    } else socket.send(text);
  }

  #forget(socket: WebSocket) {
    for (const errand of this.#sockets.get(socket)?.values() ?? [])
      errand.end("Misfire is stopping");
    this.#sockets.delete(socket);
  }
}
