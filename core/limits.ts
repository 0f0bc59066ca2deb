export const KIB = 1024;
export const MIB = 1024 * KIB;
export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

/** Every bound that a user can run into. docs/limits.md explains them. */
export const limits = {
  mcpBodyBytes: MIB,
  apiBodyBytes: 256 * KIB,
  /** Of a request that carries a script: room for its tools, and for some indentation. */
  scriptBodyBytes: 2 * MIB,
  jsonDepth: 64,
  exchangeMs: 10 * MINUTE_MS,
  /** The stream of a stdio process or of an HTTP+SSE client. */
  channelMs: DAY_MS,
  exchangeBytes: 32 * MIB,
  /** Of one message from the user's own server. */
  upstreamBytes: 16 * MIB,
  upstreamDepth: 500,
  /** Of its progress for one request that the client has not read, by `weightOf`. */
  progressBytes: MIB,
  /** The names under which one run numbers the calls of that server's tools. */
  upstreamNames: 1000,
  injectedMessages: 10_000,
  /** What the placeholders of one message may expand to in memory. */
  placeholderBytes: 4 * MIB,
  /** Of all that the edits of one request make, by `weightOf`, and how deep one message may get. */
  editBytes: 64 * MIB,
  editDepth: 1000,
  /** Beside `server.tools`. */
  scriptBytes: 64 * KIB,
  toolsBytes: MIB,
  tools: 10_000,
  rules: 50,
  effectsPerRule: 20,
  savedScripts: 50,
  liveRuns: 1000,
  endedRuns: 1000,
  sessionsPerRun: 1000,
  idempotencyKeys: 1000,
  tasksPerRun: 1000,
  oauthClients: 100,
  oauthGrants: 1000,
  openRequests: 256,
  /** What an account's open requests and their runs may hold in memory, by `weightOf`. */
  heldBytes: 32 * MIB,
  /** What the sockets of an account's live feed may have waiting to be read. */
  feedBytes: 8 * MIB,
  observations: 100_000,
  retentionMs: 7 * DAY_MS,
  /** How long a cookie lasts. */
  signInMs: 30 * DAY_MS,
  feedbackCharacters: 2000,
} as const;

/** A limit as it reads in a message: 20000 becomes "20,000". */
export const figure = (value: number) => value.toLocaleString("en-US");

export const byteSize = (bytes: number) =>
  bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${bytes / KIB} KiB`;
