import { type JSONRPCMessage, McpServer, type Transport } from "@modelcontextprotocol/server";

/**
 * The SDK's server, from which a result can be taken as a message. Letting the transport make a
 * Response of it, and reading that back, would add a tenth to the cost of a call. Every request
 * still passes the transport's checks, and every error still gets its HTTP status there.
 */
export class TappedServer extends McpServer {
  #take: ((result: JSONRPCMessage) => void) | undefined;
  /** The transport whose result was taken. It stays connected until the next request. */
  #bypassed: Transport | undefined;

  /** Its last request ended in a result, so it is ready for another. */
  get reusable(): boolean {
    return this.#bypassed !== undefined;
  }

  /** Runs `exchange`, which connects a transport for one message. Gives its result, or else its response. */
  tap(exchange: () => Promise<Response>): Promise<JSONRPCMessage | Response> {
    this.#disconnect();
    return new Promise((resolve, reject) => {
      this.#take = resolve;
      exchange().then(resolve, reject);
    });
  }

  override connect(transport: Transport): Promise<void> {
    const take = this.#take;
    if (!take) return super.connect(transport);
    const send = transport.send.bind(transport);
    transport.send = async (message, options) => {
      if (!("result" in message)) return send(message, options);
      this.#bypassed = transport;
      take(message);
    };
    return super.connect(transport);
  }

  /**
   * Tells the server that the transport has closed, since really closing it would make an error
   * response. If its client hangs up later, that must not reach the server's next request.
   */
  #disconnect() {
    if (!this.#bypassed) return;
    this.#bypassed.onclose?.();
    this.#bypassed.onclose = undefined;
    this.#bypassed = undefined;
  }
}
