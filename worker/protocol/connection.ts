import type { Session } from "./session.ts";

/**
 * stdio and the HTTP+SSE transport of 2024-11-05 have one shape. The client sends its messages one
 * by one, and all that the server says comes back on a single stream, which we call a channel.
 */
export interface Connection {
  transport: "stdio" | "sse";
  /** It reads as a session's id does, and tells this client from the run's others. */
  id: string;
  /** From the result of initialize on. */
  session?: Session;
  /** What the latest request named in its `_meta`, since a notification may name nothing. */
  modernRevision: string | null;
}

/** What the stdio front tells the Worker of its process. */
export const PROCESS_EVENTS = ["stdio/start", "stdio/eof", "stdio/sigterm"] as const;

export type ProcessEvent = (typeof PROCESS_EVENTS)[number];

export const IGNORABLE = ["eof", "sigterm", "input"] as const;

/** What the Worker tells the front to do, as one line of JSON each. Bytes are in base64. */
export type Order =
  | { do: "write"; to: "stdout" | "stderr"; bytes: string }
  /** The process may begin to read. It sends what it reads under this key. */
  | { do: "read"; key: string }
  | { do: "ignore"; what: (typeof IGNORABLE)[number][]; forMs: number }
  /** Its input has ended, and every request has had its answer. */
  | { do: "finish" }
  /** It keeps a proxy from dropping the stream. */
  | { do: "nothing" }
  | { do: "exit"; code: number };
