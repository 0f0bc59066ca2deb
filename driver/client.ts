import type { Callback } from "./protocol.ts";

/** What a driver's client is to connect to. */
export interface Target {
  url: string;
  /** `MCP_COMMAND`, if it is set: a server to start on stdio. */
  command: string | undefined;
  /** A second server, which never fails, for a client that takes several. */
  healthyUrl: string | undefined;
  /** Give this to the library as its timeout for a request. */
  timeoutMs: number;
  /** The server wants a sign-in, which some libraries must be told beforehand. */
  oauth: boolean;
  /** Where the server has no registration: the OAuth client id to use, which has no secret. */
  clientId: string | undefined;
  /** Where the server takes one: the URL of a Client ID Metadata Document, which nobody fetches. */
  clientMetadataUrl: string | undefined;
  /** Has Misfire answer an elicitation, as a person would. Give it the request's params. */
  fillForm(params: unknown): Promise<FormResult>;
  /** Has Misfire sign in at this authorization URL, as a browser would. */
  browse(url: string | URL): Promise<Callback>;
}

export interface FormResult {
  action: "accept";
  content?: Record<string, string | number | boolean | string[]>;
  [field: string]: unknown;
}

type Awaitable<T> = T | PromiseLike<T>;
type Names = Awaitable<Iterable<{ name: string }>>;

/** The client under test, used as an application would use it. */
export interface DrivenClient {
  connect(): unknown;
  /** The tools that the application would offer. */
  list(): Names;
  /** The result as the application gets it. A throw, or `isError`, is a failure. */
  call(name: string, args: Record<string, unknown>): unknown;
  close(): unknown;
  listResources?(): Names;
  listPrompts?(): Names;
  /** These two give the result as the application gets it. */
  readResource?(uri: string): unknown;
  getPrompt?(name: string, args: Record<string, string>): unknown;
  /** What the server said of how it is to be used, if it said anything. */
  instructions?(): unknown;
  /**
   * Says that the client does OAuth. It is called when a step throws: if a sign-in is waiting for
   * the application, finish it and give true, and the step is made again.
   */
  signIn?(): Awaitable<boolean>;
  /** Only of Misfire's own client in front of a gateway: what came through. */
  passed?(): unknown;
}

export type MakeClient = (target: Target) => Awaitable<DrivenClient>;

export const REQUIRED_MEMBERS = ["connect", "list", "call", "close"] as const;
export const OPTIONAL_MEMBERS = [
  "listResources",
  "listPrompts",
  "readResource",
  "getPrompt",
  "instructions",
  "signIn",
] as const;
