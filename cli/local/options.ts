import type { JsonObject } from "../../core/json.ts";
import type { Ending, Task } from "../../core/upstream-messages.ts";
import type { ServerTarget } from "../servers/target.ts";

export interface UpstreamOptions {
  /** Your own server, which then does the work of every run: a URL, a command line, or their parts. */
  upstream?: string | ServerTarget;
  /** Seconds for which it may be silent. By default, 60. */
  upstreamTimeout?: number;
  /** Sees each request that is passed on, in a server of this process. */
  onForward?(request: { runId: string; method: string; params: JsonObject }): void;
  /** Sees how each request of it ended, in a server of this process. */
  onEnding?(task: Task, ending: Ending): void;
}

export interface ServerOptions extends Omit<UpstreamOptions, "onForward" | "onEnding"> {
  /** By default, any free one. */
  port?: number;
  host?: string;
  /** The URL that clients reach it by, behind a tunnel or in a container. */
  publicUrl?: string;
  /** Where runs and the record are kept. By default, a temporary folder that `stop` deletes. */
  data?: string;
  /** Apply the limits of a hosted copy to `/mcp`. */
  rateLimit?: boolean;
  /** The owner's token. By default, the one in the data folder. */
  token?: string;
  /** Deployment settings, such as `ALLOWED_ORIGINS`. */
  settings?: Record<string, string>;
}
