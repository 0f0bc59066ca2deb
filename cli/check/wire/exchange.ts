/** One thing that was sent to a server under test, and what came back, with nothing repaired. */

import type { IncomingHttpHeaders } from "node:http";
import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { clip } from "../../terminal.ts";

const MAX_QUOTE = 200;

/** A short piece of what the server has sent. */
export const quote = (value: unknown): string =>
  clip(typeof value === "string" ? value.trim() : (JSON.stringify(value) ?? "nothing"), MAX_QUOTE);

/** How to send something, where that differs from what a sound client does. */
export interface Manner {
  /** These replace the usual HTTP headers, and `undefined` leaves one out. */
  headers?: Record<string, string | undefined>;
  /** An HTTP request of another kind, to another address, or with a body that is no message. */
  http?: { method: string; url?: URL; body?: string };
  /** On stdio, write the message in two pieces, with a pause between them. */
  inPieces?: boolean;
  /** When to stop listening. By default, that is at the answer. */
  until?(exchange: Exchange): boolean;
  /** Listen only this long. Silence is then no hang. */
  listenMs?: number;
  /** The server may fail to read the request, and so give an error that has no id. */
  mayBeUnreadable?: boolean;
}

/** A line of stdout, an event of a stream, or a JSON body. */
export interface Heard {
  text: string;
  /** Empty if the text is not a JSON object. */
  message: JsonObject;
  /** The request that was waiting for its answer. */
  during: Exchange | undefined;
  /** The method of a notification that was sent just before. */
  after: string | undefined;
}

export class Exchange {
  readonly sent: JsonObject;
  readonly manner: Manner;
  readonly heard: Heard[] = [];
  answer: JsonObject | undefined;
  durationMs = 0;
  /** Why the exchange ended early. The server is `gone` if its process or its port is. */
  failure: { kind: "timeout" | "gone" | "dropped" | "oversized"; cause: string } | undefined;
  /** These four are for HTTP. `body` is empty for an event stream. */
  status: number | undefined;
  headers: IncomingHttpHeaders = {};
  body = "";
  readonly eventIds: string[] = [];

  constructor(sent: JsonObject, manner: Manner) {
    this.sent = sent;
    this.manner = manner;
  }

  get isRequest(): boolean {
    return "method" in this.sent && "id" in this.sent;
  }

  /** Whether there is nothing more to listen for. */
  get isOver(): boolean {
    return this.manner.until?.(this) ?? this.answer !== undefined;
  }

  get params(): JsonObject {
    return asObject(this.sent.params);
  }

  get result(): JsonObject | undefined {
    return isObject(this.answer?.result) ? this.answer.result : undefined;
  }

  get error(): JsonObject | undefined {
    return isObject(this.answer?.error) ? this.answer.error : undefined;
  }

  get succeeded(): boolean {
    return this.result !== undefined && this.result.isError !== true;
  }

  /** The server failed inside, as opposed to refusing the request. */
  get brokeDown(): boolean {
    return this.error?.code === ProtocolErrorCode.InternalError || (this.status ?? 0) >= 500;
  }

  get isHttpOk(): boolean {
    return this.status !== undefined && this.status >= 200 && this.status < 300;
  }

  get mediaType(): string {
    return (this.headers["content-type"] ?? "").replace(/;.*/s, "").trim().toLowerCase();
  }

  /** What was sent, such as "tools/call of add". */
  get subject(): string {
    if (this.manner.inPieces) return `${this.sent.method}, written in two pieces,`;
    const name = this.params.name ?? this.params.uri;
    const what = this.sent.method ?? `a ${this.manner.http?.method}`;
    return name === undefined ? `${what}` : `${what} of ${quote(name)}`;
  }

  /** What came back. It reads on from "got". */
  get outcome(): string {
    const { error, result, status, body, failure } = this;
    const kind = result?.isError === true ? "the tool error" : "the result";
    const said = error
      ? `the error ${quote(error.code)}, ${quote(error.message)}`
      : result
        ? `${kind} ${quote(result)}`
        : (failure?.cause ?? quote(this.answer ?? body));
    if (status === undefined) return said;
    return said ? `HTTP ${status} with ${said}` : `HTTP ${status}`;
  }

  /** Such as "ping got the error -32601, No such method." */
  describe(subject = this.subject): string {
    return `${subject} got ${this.outcome.replace(/\.$/, "")}.`;
  }
}

/** Carries exchanges to a server, one at a time. */
export interface Wire {
  /** Fills in the exchange. It ends when that is over or has failed, or at the signal. */
  send(exchange: Exchange, signal: AbortSignal): Promise<void>;
  /** Gives a process this long to exit by itself, and says whether it did. */
  close(graceMs?: number): Promise<boolean>;
}

/** Takes the text of each message that a wire receives. */
export type Listener = (text: string, exchange: Exchange | undefined) => void;
