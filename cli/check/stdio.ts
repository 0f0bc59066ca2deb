import { once } from "node:events";
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { watchComplaint } from "../process/last-line.ts";
import type { Tree } from "../process/tree.ts";

/** How long a server gets to leave by itself once its input has ended. */
const GRACE_MS = 1000;

/** The SDK's stdio transport ends only the process that it started, which is often a wrapper. */
export class TreeTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly lastComplaint: () => string;
  readonly #tree: Tree;

  constructor(tree: Tree) {
    this.#tree = tree;
    this.lastComplaint = watchComplaint(tree.child.stderr);
  }

  async start() {
    const { child, kill } = this.#tree;
    const buffer = new ReadBuffer();
    child.once("exit", kill).once("close", () => this.onclose?.());
    // A write to a server that has gone fails the request by way of `onclose`.
    child.stdin?.on("error", () => {});
    child.stdout?.on("data", (chunk: Buffer) => {
      try {
        buffer.append(chunk);
      } catch {
        return kill();
      }
      while (this.#deliverOne(buffer));
    });
  }

  async send(message: JSONRPCMessage) {
    this.#tree.child.stdin?.write(serializeMessage(message));
  }

  async close() {
    const { child, kill } = this.#tree;
    child.stdin?.end();
    if (child.exitCode === null && child.signalCode === null) {
      await once(child, "exit", { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => {});
    }
    kill();
  }

  #deliverOne(buffer: ReadBuffer): boolean {
    try {
      const message = buffer.readMessage();
      if (message) this.onmessage?.(message);
      return message !== null;
    } catch (cause) {
      this.onerror?.(new Error("The server wrote a line that is not JSON-RPC", { cause }));
      return true;
    }
  }
}
