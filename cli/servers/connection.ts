import {
  Client,
  type ClientOptions,
  type RequestOptions,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Facet } from "../../core/facets.ts";
import { asObject, type JsonObject } from "../../core/json.ts";
import type { Listing } from "../../core/upstream-messages.ts";
import { describeError, UserError } from "../errors.ts";
import { classify, MODERN_REVISION, speaking } from "../reference/client.ts";
import { clip } from "../terminal.ts";
import { version } from "../version.ts";
import type { ServerTarget } from "./target.ts";
import { type TransportOptions, transportTo, whyEnded } from "./transport.ts";
import type { TreeTransport } from "./tree-transport.ts";

const MAX_CAUSE = 300;
export const MAX_PAGES = 1000;
/** A legacy server on stdio may say nothing to `server/discover`. */
const PROBE_MS = 5000;
const AS_GIVEN = z.looseObject({});
const SILENT = { debug() {}, warn() {} };

export interface ConnectOptions extends Pick<ClientOptions, "capabilities">, TransportOptions {
  timeoutMs: number;
  /** A revision, or "legacy" for whichever `initialize` gives. By default, the newest that works. */
  protocol?: string | undefined;
  /** Sets the client's handlers. */
  prepare?(client: Client): void;
}

/** The server could not be started or reached, or would not do the handshake. */
export class NotConnected extends UserError {
  readonly timedOut: boolean;

  constructor(message: string, cause: unknown) {
    super(message);
    this.timedOut = classify(cause).outcome === "timeout";
  }
}

/** The official client's connection to a user's server. */
export class Connection {
  readonly client: Client;
  readonly transport: TreeTransport | StreamableHTTPClientTransport;

  static async open(target: ServerTarget, options: ConnectOptions): Promise<Connection> {
    // A legacy process may die of the probe, and a modern one may be too slow for it.
    const fallbacks = "command" in target ? ["legacy", MODERN_REVISION] : [];
    let first: unknown;
    for (const protocol of options.protocol ? [options.protocol] : [undefined, ...fallbacks]) {
      try {
        return await Connection.#openAs(target, { ...options, protocol });
      } catch (error) {
        first ??= error;
        if (!(error instanceof NotConnected) || error.timedOut) break;
      }
    }
    throw first;
  }

  static async #openAs(target: ServerTarget, options: ConnectOptions): Promise<Connection> {
    const connection = new Connection(target, await transportTo(target, options), options);
    try {
      options.prepare?.(connection.client);
      await connection.client.connect(connection.transport, { timeout: options.timeoutMs });
      return connection;
    } catch (error) {
      const cause = connection.explain(error);
      await connection.transport.close();
      throw new NotConnected(cause, error);
    }
  }

  private constructor(
    target: ServerTarget,
    transport: Connection["transport"],
    options: ConnectOptions,
  ) {
    this.transport = transport;
    this.client = new Client(
      { name: "misfire", version },
      { capabilities: options.capabilities, logger: SILENT, ...negotiation(target, options) },
    );
  }

  get isModern(): boolean {
    return this.client.getProtocolEra() === "modern";
  }

  advertises(facet: Facet): boolean {
    return this.client.getServerCapabilities()?.[facet] !== undefined;
  }

  /** Its result is as the server gave it. `tool` is the listing of a tool that is called. */
  request(
    method: string,
    params: JsonObject,
    options: RequestOptions,
    tool?: JsonObject,
  ): Promise<JsonObject> {
    // Only the client's `callTool` mirrors arguments into headers.
    return this.isModern && JSON.stringify(tool?.inputSchema ?? {}).includes('"x-mcp-header"')
      ? this.callTool(params, options, tool)
      : this.client.request({ method, params }, AS_GIVEN, options);
  }

  /** Its result is held to the specification, and not to the tool's `outputSchema`. */
  callTool(
    params: JsonObject,
    options: RequestOptions,
    tool: JsonObject = {},
  ): Promise<JsonObject> {
    const name = `${params.name}`;
    const toolDefinition: Tool = {
      name,
      inputSchema: { ...asObject(tool.inputSchema), type: "object" },
    };
    return this.client.callTool({ ...params, name }, { ...options, toolDefinition });
  }

  /** The items of all pages, and none if the server does not advertise the facet. */
  async list(facet: Facet, options: RequestOptions): Promise<JsonObject[]> {
    const send = (method: string, params: JsonObject) => this.request(method, params, options);
    return (await this.listing(facet, send)).items;
  }

  /** As `list`, with the pages' other fields. `send` makes each request. */
  async listing(
    facet: Facet,
    send: (method: string, params: JsonObject) => Promise<JsonObject>,
  ): Promise<Listing> {
    let listing: Listing = { items: [], fields: {} };
    if (!this.advertises(facet)) return listing;
    for (let cursor: unknown, pages = 0; pages < MAX_PAGES; pages++) {
      const page = await send(`${facet}/list`, pages > 0 ? { cursor } : {});
      const { [facet]: listed, nextCursor, ...fields } = page;
      if (!Array.isArray(listed)) throw new Error(`Its ${facet}/list has no list of ${facet}`);
      listing = {
        items: listing.items.concat(listed.map(asObject)),
        fields: { ...fields, ...listing.fields },
      };
      cursor = nextCursor;
      if (typeof cursor !== "string") return listing;
    }
    throw new Error(`Its ${facet}/list has not ended after ${MAX_PAGES} pages`);
  }

  /** Why a request failed. */
  explain(error: unknown): string {
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : "";
    const cause = whyEnded(this.transport) ?? status + describeError(error);
    return this.quote(cause).replace(/\.$/, "");
  }

  /** A short piece of what the server has said. */
  quote(text: string): string {
    return clip(text, MAX_CAUSE);
  }

  async close(): Promise<void> {
    const { transport } = this;
    if (transport instanceof StreamableHTTPClientTransport) {
      const givenUp = new Promise((resolve) => setTimeout(resolve, 1000).unref());
      await Promise.race([transport.terminateSession().catch(() => {}), givenUp]);
    }
    await this.client.close();
    await transport.close();
  }
}

function negotiation(target: ServerTarget, { protocol, timeoutMs }: ConnectOptions): ClientOptions {
  if (protocol) return speaking(protocol === "legacy" ? undefined : protocol);
  const probe = { timeoutMs: "command" in target ? Math.min(PROBE_MS, timeoutMs) : timeoutMs };
  return { versionNegotiation: { mode: "auto", probe } };
}
