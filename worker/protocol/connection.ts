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
