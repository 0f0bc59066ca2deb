import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { tryParse } from "../../core/json.ts";
import { byteSize } from "../../core/limits.ts";
import { UserError } from "../errors.ts";
import { watchComplaint } from "../process/last-line.ts";
import { MAX_CHARACTERS, watchLines } from "../process/lines.ts";
import { startTree, type Tree } from "../process/tree.ts";
import type { CommandTarget } from "./target.ts";

/** How long a server gets to leave by itself once its input has ended. */
const GRACE_MS = 1000;

/** The SDK's stdio transport ends only the process that it started, which is often a wrapper. */
export class TreeTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Sees each line of stdout, whether it is a message or not. */
  online?: (line: string) => void;
  /** Changes the text of a line before it is parsed. */
  rewrite?: (line: string) => string;
  readonly lastComplaint: () => string;
  /** By these two the SDK knows stdio, where a server that ignores a probe is a legacy one. */
  readonly pid: number | undefined;
  readonly stderr: Readable | null;
  readonly #tree: Tree;
  /** As over HTTP, a response is delivered in the async context in which its request was sent. */
  readonly #contexts = new Map<unknown, (deliver: () => void) => void>();
  #lineTooLong = false;

  static async start({ command, env, cwd }: CommandTarget): Promise<TreeTransport> {
    if (cwd !== undefined && !existsSync(cwd))
      throw new UserError(`The server's cwd, ${cwd}, does not exist. Give a folder that does.`);
    const tree = await startTree(command, { stdin: "pipe", env, cwd });
    return new TreeTransport(tree);
  }

  private constructor(tree: Tree) {
    this.#tree = tree;
    this.pid = tree.child.pid;
    this.stderr = tree.child.stderr;
    this.lastComplaint = watchComplaint(this.stderr);
  }

  get lineTooLong(): boolean {
    return this.#lineTooLong;
  }

  /** How the process has ended, if it has. */
  get ending(): string | undefined {
    if (this.#lineTooLong)
      return `was stopped, since it wrote a line of more than ${byteSize(MAX_CHARACTERS)}, which is too long to read`;
    const { exitCode, signalCode } = this.#tree.child;
    if (exitCode !== null) return `exited with ${exitCode}`;
    return signalCode === null ? undefined : `was ended by ${signalCode}`;
  }

  async start() {
    const { child, kill } = this.#tree;
    child.once("exit", kill).once("close", () => this.onclose?.());
    // A write to a server that has gone fails the request by way of `onclose`.
    child.stdin?.on("error", () => {});
    this.#stopAtLongLine();
    const finish = watchLines(child.stdout, (line) => this.#deliver(line));
    child.stdout?.once("end", finish);
  }

  async send(message: JSONRPCMessage) {
    if (isJSONRPCRequest(message)) this.#contexts.set(message.id, AsyncLocalStorage.snapshot());
    else if ("method" in message && message.method === "notifications/cancelled")
      this.#contexts.delete(message.params?.requestId);
    this.write(serializeMessage(message));
  }

  write(text: string) {
    this.#tree.child.stdin?.write(text);
  }

  async close() {
    await this.stop();
  }

  /** Ends the process's input, and then the process. Says whether it exited by itself. */
  async stop(graceMs = GRACE_MS): Promise<boolean> {
    const { child, kill } = this.#tree;
    child.stdin?.end();
    if (!this.ending) {
      await once(child, "exit", { signal: AbortSignal.timeout(graceMs) }).catch(() => {});
    }
    const exited = this.ending !== undefined;
    kill();
    return exited;
  }

  /** Which request such a line answers is not known, so all that are open fail at once. */
  #stopAtLongLine() {
    const { child, kill } = this.#tree;
    let length = 0;
    child.stdout?.on("data", (chunk: string) => {
      const end = chunk.indexOf("\n");
      length += end === -1 ? chunk.length : end;
      if (length > MAX_CHARACTERS && !this.#lineTooLong) {
        this.#lineTooLong = true;
        kill();
      }
      if (end !== -1) length = chunk.length - chunk.lastIndexOf("\n") - 1;
    });
  }

  #deliver(line: string) {
    if (this.#lineTooLong) return;
    this.online?.(line);
    try {
      const message = parseJSONRPCMessage(tryParse(this.rewrite?.(line) ?? line));
      const id = "method" in message ? undefined : message.id;
      const inContext = this.#contexts.get(id) ?? ((deliver) => deliver());
      this.#contexts.delete(id);
      inContext(() => this.onmessage?.(message));
    } catch (cause) {
      this.onerror?.(new Error("The server wrote a line that is not JSON-RPC", { cause }));
    }
  }
}
