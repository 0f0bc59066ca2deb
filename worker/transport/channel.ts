import type { Order } from "../../core/stdio-orders.ts";
import type { Connection } from "../protocol/connection.ts";
import { randomId } from "../seal.ts";

const encoder = new TextEncoder();

/** A request whose answer is to come on a channel. */
export interface Member {
  /** Its answer is a stream of news, which nobody waits for. */
  readonly listening: boolean;
  close(byClient: boolean): void;
}

/** The one stream on which a client of stdio or HTTP+SSE is sent everything. */
export class Channel {
  /** Whoever has it, and a credential of the same run, can send on the channel. */
  readonly key = randomId(16);
  readonly body: ReadableStream<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #members = new Set<Member>();
  readonly #ended = new AbortController();
  #lastTurn: Promise<unknown> = Promise.resolve();
  #inputEnded = false;
  /** The run that its latest message went to, and how to stop that run's news. */
  run: { id: string; news?: AbortController };

  constructor(
    public connection: Connection,
    runId: string,
    /** It was opened at an isolated run's own URL. Otherwise it follows the current run. */
    readonly isolated: boolean,
  ) {
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    this.run = { id: runId };
    this.body = readable;
    this.#writer = writable.getWriter();
    this.#writer.closed.catch(() => this.close(true));
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  add(member: Member): void {
    this.#members.add(member);
  }

  remove(member: Member): void {
    this.#members.delete(member);
    this.#finishIfIdle();
  }

  /** The client has closed the process's input. */
  endInput(): void {
    this.#inputEnded = true;
    this.#finishIfIdle();
  }

  /** Waits until nobody else is in the middle of a message. Gives the function that ends the turn. */
  async takeTurn(signal: AbortSignal): Promise<() => void> {
    const before = this.#lastTurn;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#lastTurn = before.then(() => promise);
    await unlessAborted(before, signal).catch((reason) => {
      resolve();
      throw reason;
    });
    return resolve;
  }

  /** Waits until the client has read what was sent before. */
  async drained(signal: AbortSignal): Promise<void> {
    // A failure means that the client has gone, which closes the members.
    await unlessAborted(
      this.#writer.ready.catch(() => {}),
      signal,
    );
    signal.throwIfAborted();
  }

  /** Sends bytes of the protocol's own stream, or of a process's other one. */
  write(bytes: Uint8Array, to: "stdout" | "stderr" = "stdout"): void {
    if (this.connection.transport === "sse") this.#enqueue(bytes);
    else this.order({ do: "write", to, bytes: bytes.toBase64() });
  }

  order(order: Order): void {
    this.#enqueue(encoder.encode(`${JSON.stringify(order)}\n`));
  }

  /** What has been written still arrives. The requests that are open get no more. */
  close(byClient: boolean): void {
    if (this.ended.aborted) return;
    this.#ended.abort();
    this.run.news?.abort();
    this.#writer.close().catch(() => {});
    for (const member of [...this.#members]) member.close(byClient);
  }

  #enqueue(bytes: Uint8Array) {
    if (!this.ended.aborted) this.#writer.write(bytes).catch(() => {});
  }

  #finishIfIdle() {
    if (!this.#inputEnded || this.#members.values().some(({ listening }) => !listening)) return;
    this.#inputEnded = false;
    this.order({ do: "finish" });
  }
}

function unlessAborted(work: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  signal.throwIfAborted();
  const { promise, reject } = Promise.withResolvers<never>();
  const abort = () => reject(signal.reason);
  signal.addEventListener("abort", abort);
  return Promise.race([work, promise]).finally(() => signal.removeEventListener("abort", abort));
}
