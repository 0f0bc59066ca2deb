// The official client, and the places where repairs step in. It mends nothing by itself.
import {
  applyMiddlewares,
  Client,
  type ClientOptions,
  type Implementation,
  type OAuthClientProvider,
  type RequestOptions,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import {
  StdioClientTransport,
  type StdioServerParameters,
} from "@modelcontextprotocol/client/stdio";
import type { CallTool, Connection, Hooks, Host, Repair } from "./repair.ts";

/** A server's URL, the process that is to be started for it, or a way to reach it of your own. */
type Server = { url: URL } | { stdio: StdioServerParameters } | { transport(): Transport };

export type Settings = Server & {
  info: Implementation;
  /** For each request. */
  timeoutMs: number;
  repairs: Repair[];
  options?: ClientOptions;
  authProvider?: OAuthClientProvider;
  /** Sets the handlers of each new `Client`. */
  prepare?(client: Client): void;
  warn?(message: string): void;
  answer?: Host["answer"];
};

const cannotAnswer = () =>
  Promise.reject(new Error("A task has a question, and nobody answers it."));

export class CarefulClient {
  readonly #settings: Settings;
  readonly #hooks: Hooks[];
  readonly #requests = new Set<Promise<unknown>>();
  #connection: Connection | undefined;
  /** It holds the challenge of a sign-in, even if it failed to connect. */
  #lastTransport: StreamableHTTPClientTransport | undefined;
  #closed = false;

  constructor(settings: Settings) {
    const {
      timeoutMs,
      repairs,
      authProvider,
      warn = console.warn,
      answer = cannotAnswer,
    } = settings;
    this.#settings = settings;
    this.#hooks = repairs.map((repair) =>
      repair({ timeoutMs, warn, answer, reconnect: () => this.#open() }),
    );
    if (authProvider) for (const hooks of this.#hooks) hooks.provider?.(authProvider);
  }

  async connect(): Promise<void> {
    await this.#around(() => this.#open());
  }

  /** Makes one request, as in `use((client, options) => client.listTools({}, options))`. */
  use<T>(request: (client: Client, options: RequestOptions) => Promise<T>): Promise<T> {
    return this.#around(async () => {
      if (!this.#connection) throw new Error("The client is not connected.");
      const pending = request(this.#connection.client, { timeout: this.#settings.timeoutMs });
      this.#requests.add(pending);
      return pending.finally(() => this.#requests.delete(pending));
    });
  }

  callTool(params: Parameters<CallTool>[1], more?: RequestOptions): ReturnType<CallTool> {
    const plain: CallTool = (client, ...request) => client.callTool(...request);
    const call = this.#hooks.reduce((next, hooks) => hooks.call?.(next) ?? next, plain);
    return this.use((client, options) => call(client, params, { ...options, ...more }));
  }

  /** After an `UnauthorizedError`: give it the query that the browser came back with, and retry. */
  async finishSignIn(query: URLSearchParams): Promise<void> {
    if (!this.#lastTransport) throw new Error("No sign-in has begun.");
    for (const hooks of this.#hooks) hooks.callback?.(query);
    await this.#lastTransport.finishAuth(query);
  }

  /** It cannot be connected again. */
  async close(): Promise<void> {
    this.#closed = true;
    const connection = this.#connection;
    this.#connection = undefined;
    if (connection) await this.#close(connection);
  }

  async #open(): Promise<Connection> {
    const settings = this.#settings;
    if ("transport" in settings) return this.#connectTo(settings.transport());
    if ("stdio" in settings) return this.#connectTo(new StdioClientTransport(settings.stdio));
    const { url, authProvider } = settings;
    const middlewares = this.#hooks.flatMap((hooks) => hooks.fetch ?? []);
    this.#lastTransport = new StreamableHTTPClientTransport(url, {
      authProvider,
      fetch: applyMiddlewares(...middlewares)(fetch),
    });
    return this.#connectTo(this.#lastTransport).catch((error) => {
      // A server of 2024-11-05 takes no POST at its URL.
      if (!(error instanceof SdkHttpError && error.status === 405)) throw error;
      return this.#connectTo(new SSEClientTransport(url, { authProvider }));
    });
  }

  async #connectTo(transport: Transport): Promise<Connection> {
    const { info, options = {}, prepare, timeoutMs } = this.#settings;
    const all = this.#hooks;
    const client = new Client(
      info,
      all.reduce((each, hooks) => hooks.options?.(each) ?? each, options),
    );
    const connection = { client, transport };
    prepare?.(client);
    for (const hooks of all) hooks.beforeConnect?.(connection);
    await client.connect(transport, { timeout: timeoutMs });
    if (this.#closed) {
      await this.#close(connection);
      throw new Error("The client has been closed.");
    }
    for (const hooks of all) hooks.afterConnect?.(connection);

    const old = this.#connection;
    this.#connection = connection;
    if (old) void Promise.allSettled(this.#requests).then(() => this.#close(old));
    return connection;
  }

  async #close(connection: Connection): Promise<void> {
    await Promise.allSettled(this.#hooks.map((hooks) => hooks.beforeClose?.(connection)));
    await connection.client.close();
  }

  #around<T>(operation: () => Promise<T>): Promise<T> {
    const wrap = (inner: () => Promise<T>, { around }: Hooks) =>
      around ? () => around(inner) : inner;
    return this.#hooks.reduce(wrap, operation)();
  }
}
