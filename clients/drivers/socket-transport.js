import { once } from "node:events";
import { connect } from "node:net";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/client";

/** The stdio of a gateway, which Misfire has started itself and has joined to a socket. */
export class SocketTransport {
  // The SDK knows a transport for stdio by these two.
  stderr = null;
  pid = null;
  #url;
  #socket;
  #buffer = new ReadBuffer({ maxBufferSize: Number.MAX_SAFE_INTEGER });

  constructor(url) {
    this.#url = url;
  }

  async start() {
    this.#socket = connect({ host: this.#url.hostname, port: this.#url.port, noDelay: true })
      .on("data", (chunk) => this.#read(chunk))
      .on("error", (error) => this.onerror?.(error))
      .on("close", () => this.onclose?.());
    await once(this.#socket, "connect");
  }

  async send(message) {
    if (!this.#socket.writable) throw new Error("The gateway has closed its output");
    this.#socket.write(serializeMessage(message));
  }

  async close() {
    if (this.#socket && !this.#socket.closed) await once(this.#socket.destroy(), "close");
  }

  #read(chunk) {
    this.#buffer.append(chunk);
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (message === null) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error);
      }
    }
  }
}
