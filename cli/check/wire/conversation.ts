/** A client's side of one connection, in one revision: the handshake, the lists and the requests. */

import type { Transport } from "../../../core/codes.ts";
import { FACETS, type Facet } from "../../../core/facets.ts";
import { asObject, asString, type JsonObject } from "../../../core/json.ts";
import {
  type Era,
  eraOf,
  FIRST_REVISION,
  LEGACY_REVISIONS,
  metaKey,
} from "../../../core/revisions.ts";
import { MAX_PAGES } from "../../servers/connection.ts";
import { headersOf } from "../../servers/target.ts";
import { version } from "../../version.ts";
import type { Exchange, Manner } from "./exchange.ts";
import { mirroredHeaders } from "./mirrored-headers.ts";
import { NoAnswer, Peer, type PeerOptions } from "./peer.ts";

const CLIENT = { name: "misfire", version };
const DELETE_MS = 2000;

export const HANDSHAKE_REVISIONS: readonly string[] = [...LEGACY_REVISIONS, FIRST_REVISION];

export class Conversation {
  readonly peer: Peer;
  readonly options: PeerOptions;
  readonly asked: string;
  readonly era: Era;
  /** The one that the server chose, or else the one that was asked for. */
  revision: string;
  /** The `initialize` or `server/discover`, and why it got no answer if it got none. */
  opening: Exchange | undefined;
  noAnswer: NoAnswer | undefined;
  isOpen = false;
  sessionId: string | undefined;
  readonly lists: Record<Facet, JsonObject[]> = { tools: [], resources: [], prompts: [] };
  #lastId = 0;

  constructor(options: PeerOptions, asked: string) {
    this.options = options;
    this.asked = asked;
    this.revision = asked;
    this.era = eraOf(asked);
    this.peer = new Peer(options, (sent) => this.#headersFor(sent));
  }

  get url(): URL | undefined {
    const { target } = this.options;
    return "url" in target ? new URL(target.url) : undefined;
  }

  get transport(): Transport {
    return this.url ? "http" : "stdio";
  }

  get capabilities(): JsonObject {
    return asObject(this.opening?.result?.capabilities);
  }

  advertises(capability: string): boolean {
    return Boolean(this.capabilities[capability]);
  }

  /** A method that the server must answer, and that changes nothing. */
  get harmless(): string {
    const facet = FACETS.find((it) => this.advertises(it));
    return this.era === "modern" ? "server/discover" : facet ? `${facet}/list` : "ping";
  }

  /** Opens it, or opens it again. `isOpen` then says whether that worked. */
  async open(manner?: Manner): Promise<this> {
    await this.close();
    this.noAnswer = undefined;
    try {
      await (this.era === "modern" ? this.#discover(manner) : this.#initialize(manner));
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      this.noAnswer = error;
      this.opening = error.exchange;
      this.isOpen = false;
    }
    return this;
  }

  async #discover(manner?: Manner) {
    this.opening = await this.request("server/discover", {}, manner);
    this.isOpen = [this.opening.result?.supportedVersions].flat().includes(this.asked);
  }

  async #initialize(manner?: Manner) {
    const params = { protocolVersion: this.asked, capabilities: {}, clientInfo: CLIENT };
    this.opening = await this.request("initialize", params, manner);
    this.sessionId = asString(this.opening.headers["mcp-session-id"]) ?? undefined;
    const chosen = asString(this.opening.result?.protocolVersion) ?? "";
    if (!HANDSHAKE_REVISIONS.includes(chosen)) return;
    this.revision = chosen;
    this.isOpen = true;
    await this.notify("notifications/initialized");
  }

  /** Opens a second conversation with none of the user's credentials, and gives its first exchange. */
  openAsStranger(headers: Manner["headers"] = {}): Promise<Exchange | undefined> {
    const { target } = this.options;
    const own = "url" in target ? Object.keys(headersOf(target)) : [];
    // With no bearer token, the key may be in any of the user's headers.
    const secret = own.includes("authorization") ? ["authorization"] : own;
    const without = Object.fromEntries(secret.map((name) => [name, undefined]));
    return this.aside(({ opening }) => opening, this.revision, {
      headers: { ...without, ...headers },
    });
  }

  /** Holds a second conversation with the same server. */
  async aside<T>(
    work: (other: Conversation) => Promise<T> | T,
    asked = this.revision,
    manner?: Manner,
  ): Promise<T> {
    const other = new Conversation(this.options, asked);
    try {
      await other.open(manner);
      if (other.noAnswer) throw other.noAnswer;
      return await work(other);
    } finally {
      // A server may give both the same session, which the first still needs.
      if (other.sessionId === this.sessionId) other.sessionId = undefined;
      await other.close();
    }
  }

  /** A request as a sound client writes it. `_meta` in `params` is added to the usual. */
  compose(method: string, params: JsonObject = {}): JsonObject {
    const usual = {
      [metaKey("protocolVersion")]: this.revision,
      [metaKey("clientInfo")]: CLIENT,
      [metaKey("clientCapabilities")]: {},
    };
    const meta = this.era === "modern" && { _meta: { ...usual, ...asObject(params._meta) } };
    return { id: ++this.#lastId, method, params: { ...params, ...meta } };
  }

  async request(method: string, params?: JsonObject, manner?: Manner): Promise<Exchange> {
    const exchange = await this.peer.send(this.compose(method, params), manner);
    // A server may let anyone open, and want a token for the rest. One tool may want more than others.
    if (this.isOpen && exchange.status === 401 && !manner?.headers && method !== "tools/call")
      throw new NoAnswer("unauthorized", exchange);
    return exchange;
  }

  notify(method: string, params?: JsonObject): Promise<Exchange> {
    return this.peer.send({ method, params });
  }

  /** With a progress token, so that the server can show that a long call is not a hang. */
  call(name: string, args: unknown, manner?: Manner): Promise<Exchange> {
    const _meta = { progressToken: this.#lastId + 1 };
    return this.request("tools/call", { name, arguments: args, _meta }, manner);
  }

  /** Reads a list into `lists`, and gives its pages. It stops at a cursor that it has had before. */
  async list(facet: Facet): Promise<Exchange[]> {
    const pages: Exchange[] = [];
    const cursors = new Set<string | undefined>([undefined]);
    for (const cursor of cursors) {
      const page = await this.request(`${facet}/list`, { cursor });
      pages.push(page);
      const next = asString(page.result?.nextCursor);
      if (next !== null && cursors.size < MAX_PAGES) cursors.add(next);
    }
    // An item with no name cannot be used. The page that has it is judged all the same.
    this.lists[facet] = pages
      .flatMap(({ result }) => itemsOf(result?.[facet]))
      .filter(({ name }) => typeof name === "string");
    return pages;
  }

  /** Ends the session or the process. Says whether a process exited by itself. */
  async close(graceMs?: number): Promise<boolean> {
    if (this.sessionId !== undefined)
      await this.peer.send({}, { http: { method: "DELETE" }, listenMs: DELETE_MS }).catch(() => {});
    this.sessionId = undefined;
    this.isOpen = false;
    return this.peer.close(graceMs);
  }

  #headersFor(sent: JsonObject): Record<string, string | undefined> {
    if (sent.method === "initialize") return {};
    return {
      "mcp-protocol-version": this.revision,
      "mcp-session-id": this.sessionId,
      ...(this.era === "modern" && mirroredHeaders(sent, this.lists.tools)),
    };
  }
}

export const itemsOf = (list: unknown): JsonObject[] =>
  Array.isArray(list) ? list.map(asObject) : [];
