/** What a driver's client is to connect to. */
export interface Target {
  url: string;
  /** `MCP_COMMAND`, if it is set: a server to start on stdio. */
  command: string | undefined;
  /** Give this to the library as its timeout for a request. */
  timeoutMs: number;
  /** Where the server has no registration: the OAuth client id to use, which has no secret. */
  clientId: string | undefined;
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
  /**
   * Says that the client does OAuth. It is called when a step throws: if a sign-in is waiting for
   * the application, finish it and give true, and the step is made again.
   */
  signIn?(): Awaitable<boolean>;
}

export type MakeClient = (target: Target) => Awaitable<DrivenClient>;

export const REQUIRED_MEMBERS = ["connect", "list", "call", "close"] as const;
export const OPTIONAL_MEMBERS = ["listResources", "listPrompts", "signIn"] as const;
