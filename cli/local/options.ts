import type { JsonObject } from "../../core/json.ts";
import type { ServerTarget } from "../servers/target.ts";

export interface UpstreamOptions {
  /** Your own server, which then does the work of every run: a URL, a command line, or their parts. */
  upstream?: string | ServerTarget;
  /** Seconds for which it may be silent. By default, 60. */
  upstreamTimeout?: number;
  /** Sees each request that is passed on, in a server of this process. */
  onForward?(request: { runId: string; method: string; params: JsonObject }): void;
}

export interface ServerOptions extends Omit<UpstreamOptions, "onForward"> {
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
