/** Copies what passes between clients and a local server. It changes nothing, and keeps it in memory only. */

import type { Socket } from "node:net";
import { KIB } from "../../core/limits.ts";

/** For each direction of an exchange. A report quotes far less, but a compressed body needs its start. */
const MAX_BYTES = 256 * KIB;
const MAX_EXCHANGES = 200;
const REQUEST_LINE = /^[A-Z]+ (\/\S*) HTTP\/1\.[01]\r\n/;

/** The bytes of a request or of a response, as they arrived. */
export class Direction {
  readonly chunks: { at: number; bytes: Buffer }[] = [];
  /** With what was not kept. */
  totalBytes = 0;

  add(bytes: Buffer): void {
    if (this.totalBytes < MAX_BYTES) this.chunks.push({ at: Date.now(), bytes });
    this.totalBytes += bytes.length;
  }

  get omittedBytes(): number {
    return this.chunks.reduce((left, { bytes }) => left - bytes.length, this.totalBytes);
  }
}

export interface Exchange {
  request: Direction;
  response: Direction;
  /** If its connection ended before another request was sent on it. */
  closed?: { at: number; by: "client" | "server" };
}

export class Tap {
  readonly #runs = new Map<string, Exchange[]>();

  /** The list grows until the run is forgotten. */
  watch(runId: string): Exchange[] {
    const exchanges: Exchange[] = [];
    this.#runs.set(runId, exchanges);
    return exchanges;
  }

  forget(runId: string): void {
    this.#runs.delete(runId);
  }

  /** On one HTTP/1.1 connection the two sides take turns, so a request line begins an exchange. */
  attach(client: Socket, server: Socket): void {
    let current: Exchange | undefined;
    client.on("data", (bytes: Buffer) => {
      const path = REQUEST_LINE.exec(bytes.toString("latin1", 0, KIB))?.[1];
      if (path) current = this.#begin(path);
      current?.request.add(bytes);
    });
    server.on("data", (bytes: Buffer) => current?.response.add(bytes));
    const closedBy = (by: "client" | "server") => () => {
      if (current) current.closed ??= { at: Date.now(), by };
    };
    client.on("end", closedBy("client")).on("error", closedBy("client"));
    server.on("end", closedBy("server")).on("error", closedBy("server"));
  }

  /** A run's id is part of the key in each of its URLs. */
  #begin(path: string): Exchange | undefined {
    if (path.startsWith("/api/")) return undefined;
    const [, exchanges] = this.#runs.entries().find(([id]) => path.includes(id)) ?? [];
    if (!exchanges || exchanges.length >= MAX_EXCHANGES) return undefined;
    exchanges.push({ request: new Direction(), response: new Direction() });
    return exchanges.at(-1);
  }
}
