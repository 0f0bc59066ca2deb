import type {
  CallToolRequest,
  CallToolResult,
  Client,
  ClientOptions,
  InputResponse,
  Middleware,
  OAuthClientProvider,
  RequestOptions,
  Transport,
} from "@modelcontextprotocol/client";
import type { TaskInputRequest } from "@modelcontextprotocol/client/ext/tasks";

export interface Connection {
  client: Client;
  transport: Transport;
}

export type CallTool = (
  client: Client,
  params: CallToolRequest["params"],
  options: RequestOptions,
) => Promise<CallToolResult>;

/** What a repair may ask of the client that it is part of. */
export interface Host {
  timeoutMs: number;
  /** Opens a new connection for later requests. The old one closes when its requests have ended. */
  reconnect(): Promise<Connection>;
  /** Tells the application of something that does not fail a request. */
  warn(message: string): void;
  /** Has the application answer a question that a task puts. The SDK's handlers are not called for it. */
  answer(request: TaskInputRequest): Promise<InputResponse>;
}

/** The places where a repair can step in. Each is a public extension point of the SDK. */
export interface Hooks {
  /** Changes the options of `new Client`. */
  options?(options: ClientOptions): ClientOptions;
  /** Wraps the `fetch` of Streamable HTTP, which OAuth's requests use too. */
  fetch?: Middleware;
  /** Extends the application's OAuth provider. */
  provider?(provider: OAuthClientProvider): void;
  /** Sees the query that the browser came back with, before `finishAuth`. */
  callback?(query: URLSearchParams): void;
  beforeConnect?(connection: Connection): void;
  afterConnect?(connection: Connection): void;
  /** Wraps connecting, and each thing that the application then asks for. */
  around?<T>(operation: () => Promise<T>): Promise<T>;
  /** Wraps the call of a tool. */
  call?(next: CallTool): CallTool;
  beforeClose?(connection: Connection): Promise<void>;
}

/** It is called once for each client, so it can keep state that outlives a connection. */
export type Repair = (host: Host) => Hooks;
