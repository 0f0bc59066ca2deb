import { type JsonObject, weightOf } from "../json.ts";
import { MIB } from "../limits.ts";
import { Problem } from "../problem.ts";
import type { StreamItem } from "../protocol/answer.ts";
import type { Facet } from "../script/facets.ts";
import { Mailbox } from "../server/mailbox.ts";
import {
  type Ending,
  type FromBridge,
  type Introduction,
  isEnding,
  type QuestionReply,
  type RpcError,
  type Task,
  type TaskEvent,
  type ToBridge,
} from "./messages.ts";

/** A reader that falls further behind than this many bytes loses the oldest progress. */
const BACKLOG = 8 * MIB;

/** A task that the bridge is working on. */
export interface Errand {
  id: number;
  /** Its reader may add items that are to go to the client in their turn. */
  events: Mailbox<TaskEvent | { is: "item"; item: StreamItem }>;
  reply(question: number, reply: QuestionReply): void;
  cancel(): void;
}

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
  tools: JsonObject[] | undefined;
  readonly #errands = new Map<number, { errand: Errand; onReached?: (() => void) | undefined }>();
  #socket: Promise<WebSocket> | undefined;
  /** A client may hold an errand's id over a restart, so the ids do not begin again. */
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

  async list(facet: Facet, signal: AbortSignal): Promise<JsonObject[]> {
    const items = await this.#complete<JsonObject[]>({ do: "list", facet }, signal);
    if (facet === "tools") this.tools = items;
    return items;
  }

  /** `onReached` is called once the server is known to have got it, even after a cancellation. */
  start(task: Task, onReached?: () => void): Errand {
    const id = ++this.#started;
    const errand: Errand = {
      id,
      events: new Mailbox(BACKLOG),
      reply: (question, reply) => this.#send({ id, do: "reply", question, reply }),
      cancel: () => this.#errands.has(id) && this.#send({ id, do: "cancel" }),
    };
    this.#errands.set(id, { errand, onReached });
    this.#send({ id, ...task });
    return errand;
  }

  /** One that has not ended. */
  find(id: number): Errand | undefined {
    return this.#errands.get(id)?.errand;
  }

  async #complete<T>(task: Task, signal: AbortSignal): Promise<T> {
    const { events, cancel } = this.start(task);
    for await (const event of events.read(signal)) {
      if (event.is === "failure") throw upstreamFailed(event);
      if (event.is === "error") throw new UpstreamError(event.error);
      // The bridge is our own code, and gives each task its kind of result.
      if (event.is === "result") return event.result as T;
    }
    cancel();
    throw signal.reason;
  }

  #send(message: ToBridge) {
    this.#socket ??= this.#open();
    this.#socket.then((socket) => socket.send(JSON.stringify(message))).catch(() => this.#lost());
  }

  async #open(): Promise<WebSocket> {
    const headers = { upgrade: "websocket", authorization: this.secret };
    const { webSocket } = await this.bridge.fetch("http://bridge/", { headers });
    if (!webSocket) throw new Error("The bridge gave no socket");
    webSocket.addEventListener("message", ({ data }) => this.#receive(JSON.parse(`${data}`)));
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
    const open = this.#errands.get(message.id);
    if (!open) return;
    if (message.is !== "failure" || message.reached) {
      open.onReached?.();
      open.onReached = undefined;
    }
    open.errand.events.push(message, weightOf(message));
    if (isEnding(message)) this.#errands.delete(message.id);
  }

  #lost() {
    this.#socket = undefined;
    const message = "Misfire lost its own way to the upstream. Try again.";
    const ending: Ending = { is: "failure", message, timedOut: false, reached: false };
    for (const id of [...this.#errands.keys()]) this.#receive({ id, ...ending });
    this.#receive({ is: "gone" });
  }
}
